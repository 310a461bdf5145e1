# Sets `object` to the one object file that both libraries are made of, and adds the target
# gpuisa_object that makes it.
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
if(CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
  set(profile firmware)
else()
  set(profile no-panic)
  list(APPEND features fast)
endif()
list(JOIN features "," features)

set(target_option "")
if(GPUISA_RUST_TARGET)
  set(target_option --target=${GPUISA_RUST_TARGET})
endif()

# Cargo knows best what is out of date. The copy keeps its date while its content stays.
set(archive "${CMAKE_CURRENT_BINARY_DIR}/rust.a")
add_custom_target(gpuisa_cargo
  COMMAND "${GPUISA_CARGO}" rustc --lib --crate-type=staticlib --profile=${profile} ${target_option}
          --no-default-features --features=${features} "--target-dir=${GPUISA_CARGO_TARGET_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different
          "${GPUISA_CARGO_TARGET_DIR}/${GPUISA_RUST_TARGET}/${profile}/libgpuisa_ffi.a" "${archive}"
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(STRINGS "${header}" declarations REGEX "^[a-z].*gpuisa_[a-z0-9_]+\\(")
string(REGEX MATCHALL "gpuisa_[a-z0-9_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "(.*)\\(" "--undefined=\\1")

set(object "${CMAKE_CURRENT_BINARY_DIR}/gpuisa.o")
add_custom_command(OUTPUT "${object}" DEPENDS "${archive}" "${header}"
  COMMAND "${CMAKE_LINKER}" -r --gc-sections --force-group-allocation ${functions} "${archive}" -o "${object}.all"
  COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=gpuisa_* --remove-section=.llvm* "${object}.all"
  COMMAND "${CMAKE_OBJCOPY}" --strip-unneeded "${object}.all" "${object}"
  VERBATIM)
add_custom_target(gpuisa_object DEPENDS "${object}")
add_dependencies(gpuisa_object gpuisa_cargo)
