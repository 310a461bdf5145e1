# Firmware in C, with gpuisa as a part of its own build. Configure it with cortex-m4.cmake.
cmake_minimum_required(VERSION 3.21)
project(firmware LANGUAGES C)

set(GPUISA_FAMILIES gfx11 CACHE STRING "")
set(GPUISA_TEXT OFF CACHE BOOL "")
add_subdirectory(../../../ffi gpuisa)

add_executable(firmware main.c)
target_compile_options(firmware PRIVATE -std=c99 -Wall -Wextra -Werror)
target_link_libraries(firmware PRIVATE gpuisa::gpuisa)
target_link_options(firmware PRIVATE -nostdlib --ld-path=${CMAKE_LINKER} -Wl,--gc-sections
                    -T${CMAKE_CURRENT_SOURCE_DIR}/firmware.ld)
