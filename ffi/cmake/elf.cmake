# gpuisa_fill_libraries(TARGET) gives TARGET_static and TARGET_shared their code: one object file.
#
# Rust's static library also holds its runtime, with hundreds of symbols that can clash. Linking it
# down to what the header's functions reach, and hiding the rest, leaves only gpuisa_*.

if(NOT CMAKE_OBJCOPY)
  message(FATAL_ERROR "gpuisa needs objcopy on the PATH, or in CMAKE_OBJCOPY")
endif()

function(gpuisa_fill_libraries target)
  set(archive "${${target}_archive}")
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.o")
  list(TRANSFORM ${target}_functions PREPEND --undefined= OUTPUT_VARIABLE roots)
  # On a host, the dropped code leaves imports behind. Elsewhere it does not, and Linux's objtool needs the symbols.
  set(strip --strip-unneeded)
  if(CMAKE_SYSTEM_NAME STREQUAL Generic)
    set(strip --strip-debug)
  endif()
  add_custom_command(OUTPUT "${object}" DEPENDS "${archive}" ${${target}_headers}
    COMMAND "${CMAKE_LINKER}" -r --gc-sections --force-group-allocation ${roots} "${archive}" -o "${object}.all"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=gpuisa_* --remove-section=.llvm* "${object}.all"
    COMMAND "${CMAKE_OBJCOPY}" ${strip} "${object}.all" "${object}"
    VERBATIM)
  add_custom_target(${target}_object DEPENDS "${object}")
  add_dependencies(${target}_object ${target}_cargo)

  target_sources(${target}_static PRIVATE "${object}")
  add_dependencies(${target}_static ${target}_object)
  if(TARGET ${target}_shared)
    target_sources(${target}_shared PRIVATE "${object}")
    add_dependencies(${target}_shared ${target}_object)
    # Its only symbols are those that it exports, which need no second table.
    target_link_options(${target}_shared PRIVATE
      "LINKER:--strip-all,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map")
  endif()
endfunction()
