# Builds and installs the C library. docs/c.md describes the options and targets.
cmake_minimum_required(VERSION 3.21)

set(header "${CMAKE_CURRENT_SOURCE_DIR}/include/gpuisa.h")
file(STRINGS "${header}" version REGEX "^#define GPUISA_VERSION ")
string(REGEX MATCH "[0-9]+$" version "${version}")
math(EXPR major "${version} >> 16")
math(EXPR minor "${version} >> 8 & 255")
math(EXPR patch "${version} & 255")
project(gpuisa VERSION ${major}.${minor}.${patch} LANGUAGES C
        DESCRIPTION "Decode, encode and patch AMD and NVIDIA GPU instructions")

set(GPUISA_FAMILIES "" CACHE STRING "The ISA families to build in, such as gfx11;sm_90. Empty for all")
option(GPUISA_TEXT "Build in printing and parsing" ON)
option(GPUISA_HAZARD "Build in the tracker of hazards" ON)
set(GPUISA_RUST_TARGET "" CACHE STRING "Rust's name for the target, when cross-compiling")
set(GPUISA_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
option(GPUISA_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})

include(CMakeDependentOption)
cmake_dependent_option(GPUISA_PROGRAM "Also build libgpuisa-program, for hosts" ON
  "GPUISA_TEXT;NOT GPUISA_FAMILIES;NOT CMAKE_SYSTEM_NAME STREQUAL Generic" OFF)

include(GNUInstallDirs)
include(cmake/object.cmake)
include(cmake/libraries.cmake)

set(features standalone)
if(GPUISA_FAMILIES)
  string(REPLACE "," ";" families "${GPUISA_FAMILIES}")
  list(TRANSFORM families PREPEND gpuisa/)
  list(APPEND features ${families})
else()
  list(APPEND features gpuisa/all-families)
endif()
if(GPUISA_TEXT)
  list(APPEND features text)
endif()
if(GPUISA_HAZARD)
  list(APPEND features hazard)
endif()
if(CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
  set(profile firmware)
else()
  set(profile no-panic)
  list(APPEND features fast)
endif()
list(JOIN features "," features)

gpuisa_add_object(gpuisa CRATE gpuisa-ffi PROFILE ${profile} HEADERS "${header}"
  OPTIONS --no-default-features --features=${features})
gpuisa_add_libraries(gpuisa NAME gpuisa FOLDERS include)

if(GPUISA_PROGRAM)
  # This profile unwinds, so that a panic can be caught before it reaches C.
  gpuisa_add_object(gpuisa_program CRATE gpuisa-program-ffi PROFILE release
    HEADERS "${header}" "${CMAKE_CURRENT_SOURCE_DIR}/program/include/gpuisa/program.h")
  gpuisa_add_libraries(gpuisa_program NAME gpuisa-program FOLDERS include program/include SYSTEM pthread dl m)
  if(NOT GPUISA_INSTALL)
    set_target_properties(gpuisa_program_static gpuisa_program_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(GPUISA_INSTALL)
  include(cmake/install.cmake)
endif()
