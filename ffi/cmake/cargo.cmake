# gpuisa_add_archive(TARGET CRATE name PROFILE name HEADERS files... [OPTIONS for-cargo...]) adds the target
# TARGET_cargo, which makes Rust's static library. It sets TARGET_archive to that file, TARGET_headers, and
# TARGET_functions to those that the headers declare.

if(CMAKE_CROSSCOMPILING AND NOT GPUISA_RUST_TARGET)
  message(FATAL_ERROR "set GPUISA_RUST_TARGET to Rust's name for the target, such as thumbv7em-none-eabihf")
endif()
find_program(GPUISA_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT GPUISA_CARGO)
  message(FATAL_ERROR "gpuisa needs Rust's cargo on the PATH, or in GPUISA_CARGO")
endif()

function(gpuisa_add_archive target)
  cmake_parse_arguments(its "" "CRATE;PROFILE" "HEADERS;OPTIONS" ${ARGN})
  if(GPUISA_RUST_TARGET)
    list(APPEND its_OPTIONS --target=${GPUISA_RUST_TARGET})
  endif()

  # Cargo knows best what is out of date. The copy keeps its date while its content stays.
  set(archive "${CMAKE_CURRENT_BINARY_DIR}/${target}.rust${CMAKE_STATIC_LIBRARY_SUFFIX}")
  string(REPLACE - _ crate ${CMAKE_STATIC_LIBRARY_PREFIX}${its_CRATE}${CMAKE_STATIC_LIBRARY_SUFFIX})
  add_custom_target(${target}_cargo
    COMMAND "${GPUISA_CARGO}" rustc --package=${its_CRATE} --lib --crate-type=staticlib --profile=${its_PROFILE}
            ${its_OPTIONS} ${GPUISA_CARGO_FLAGS} "--target-dir=${GPUISA_CARGO_TARGET_DIR}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different
            "${GPUISA_CARGO_TARGET_DIR}/${GPUISA_RUST_TARGET}/${its_PROFILE}/${crate}" "${archive}"
    BYPRODUCTS "${archive}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

  set(functions "")
  foreach(file IN LISTS its_HEADERS)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(STRINGS "${file}" declarations REGEX "^[a-z].*gpuisa_[a-z0-9_]+\\(")
    string(REGEX MATCHALL "gpuisa_[a-z0-9_]+\\(" names "${declarations}")
    list(APPEND functions ${names})
  endforeach()
  list(TRANSFORM functions REPLACE "\\(" "")

  set(${target}_archive "${archive}" PARENT_SCOPE)
  set(${target}_headers ${its_HEADERS} PARENT_SCOPE)
  set(${target}_functions ${functions} PARENT_SCOPE)
endfunction()
