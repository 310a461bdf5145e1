# gpuisa_add_object(TARGET CRATE name PROFILE name HEADERS files... [OPTIONS for-cargo...]) adds the target
# TARGET_object. It makes TARGET.o, the one object file of a static and a shared library.
#
# Rust's static library also holds its runtime, with hundreds of symbols that can clash. Linking it
# down to what the header's functions reach, and hiding the rest, leaves only gpuisa_*.

if(APPLE OR WIN32 OR NOT CMAKE_OBJCOPY)
  message(FATAL_ERROR "gpuisa's CMake build needs an ELF platform, with objcopy")
endif()
if(CMAKE_CROSSCOMPILING AND NOT GPUISA_RUST_TARGET)
  message(FATAL_ERROR "set GPUISA_RUST_TARGET to Rust's name for the target, such as thumbv7em-none-eabihf")
endif()
find_program(GPUISA_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT GPUISA_CARGO)
  message(FATAL_ERROR "gpuisa needs Rust's cargo on the PATH, or in GPUISA_CARGO")
endif()

function(gpuisa_add_object target)
  cmake_parse_arguments(its "" "CRATE;PROFILE" "HEADERS;OPTIONS" ${ARGN})
  if(GPUISA_RUST_TARGET)
    list(APPEND its_OPTIONS --target=${GPUISA_RUST_TARGET})
  endif()

  # Cargo knows best what is out of date. The copy keeps its date while its content stays.
  set(archive "${CMAKE_CURRENT_BINARY_DIR}/${target}.rust.a")
  string(REPLACE - _ crate ${its_CRATE})
  add_custom_target(${target}_cargo
    COMMAND "${GPUISA_CARGO}" rustc --package=${its_CRATE} --lib --crate-type=staticlib --profile=${its_PROFILE}
            ${its_OPTIONS} "--target-dir=${GPUISA_CARGO_TARGET_DIR}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different
            "${GPUISA_CARGO_TARGET_DIR}/${GPUISA_RUST_TARGET}/${its_PROFILE}/lib${crate}.a" "${archive}"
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
  list(TRANSFORM functions REPLACE "(.*)\\(" "--undefined=\\1")

  set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.o")
  add_custom_command(OUTPUT "${object}" DEPENDS "${archive}" ${its_HEADERS}
    COMMAND "${CMAKE_LINKER}" -r --gc-sections --force-group-allocation ${functions} "${archive}" -o "${object}.all"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=gpuisa_* --remove-section=.llvm* "${object}.all"
    COMMAND "${CMAKE_OBJCOPY}" --strip-unneeded "${object}.all" "${object}"
    VERBATIM)
  add_custom_target(${target}_object DEPENDS "${object}")
  add_dependencies(${target}_object ${target}_cargo)
endfunction()
