# A CMake toolchain for a Cortex-M4 without an operating system, from LLVM's tools.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_C_COMPILER_TARGET thumbv7em-none-eabihf)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -ffreestanding")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
find_program(CMAKE_LINKER ld.lld-22 REQUIRED)
find_program(CMAKE_OBJCOPY llvm-objcopy-22 REQUIRED)

set(GPUISA_RUST_TARGET thumbv7em-none-eabihf CACHE STRING "")
