# The C and C++ examples, against an installed gpuisa: cmake -S . -B build -DCMAKE_PREFIX_PATH=DIR
cmake_minimum_required(VERSION 3.21)
project(gpuisa_examples LANGUAGES C CXX)
find_package(gpuisa 0.1 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
                      "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
endif()

add_executable(jit_c jit.c)
add_executable(jit_cpp jit.cpp)
add_executable(dump dump.c)
target_link_libraries(jit_c gpuisa::program)
target_link_libraries(jit_cpp gpuisa::program)
target_link_libraries(dump gpuisa::gpuisa)
