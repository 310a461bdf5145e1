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
set(GPUISA_RUST_TARGET "" CACHE STRING "Rust's name for the target, when cross-compiling")
set(GPUISA_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
option(GPUISA_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/object.cmake)

set(libraries static)
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
  list(APPEND libraries shared)
endif()

foreach(kind IN LISTS libraries)
  string(TOUPPER ${kind} type)
  add_library(gpuisa_${kind} ${type} "${object}")
  add_library(gpuisa::${kind} ALIAS gpuisa_${kind})
  add_dependencies(gpuisa_${kind} gpuisa_object)
  set_target_properties(gpuisa_${kind} PROPERTIES OUTPUT_NAME gpuisa EXPORT_NAME ${kind} LINKER_LANGUAGE C)
  target_include_directories(gpuisa_${kind} INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

if(has_shared_libraries)
  set_target_properties(gpuisa_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${major})
  target_link_options(gpuisa_shared PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map")
endif()

add_library(gpuisa INTERFACE)
add_library(gpuisa::gpuisa ALIAS gpuisa)
if(BUILD_SHARED_LIBS AND has_shared_libraries)
  target_link_libraries(gpuisa INTERFACE gpuisa_shared)
else()
  target_link_libraries(gpuisa INTERFACE gpuisa_static)
endif()

if(GPUISA_INSTALL)
  include(cmake/install.cmake)
endif()
