# A CMake toolchain for 64-bit Windows, from Linux.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
# A program then needs none of MinGW's own DLLs.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

set(GPUISA_RUST_TARGET x86_64-pc-windows-gnu CACHE STRING "")
