# The loops that the benchmark times in C and C++, as a module that it loads. The C library is built as a
# user's project builds it.
cmake_minimum_required(VERSION 3.21)
project(callers C CXX)

add_subdirectory(../../../../ffi gpuisa)
find_library(asmjit asmjit REQUIRED)

add_library(callers MODULE from_c.c from_cpp.cpp asmjit.cpp)
target_compile_features(callers PRIVATE c_std_11 cxx_std_17)
target_compile_definitions(callers PRIVATE ASMJIT_STATIC NDEBUG)
target_compile_options(callers PRIVATE -O2 -Wall -Wextra -Werror -fno-semantic-interposition)
target_link_libraries(callers PRIVATE gpuisa::gpuisa ${asmjit})
# Both libraries are then called directly, as from a program.
target_link_options(callers PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=stderr)
