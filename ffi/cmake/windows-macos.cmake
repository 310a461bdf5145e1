# gpuisa_fill_libraries(TARGET) gives TARGET_static and TARGET_shared their code.
#
# These systems' tools cannot hide a static library's symbols, so that is Rust's archive as it is. The
# shared library exports the header's functions from it.

function(gpuisa_fill_libraries target)
  set(archive "${${target}_archive}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}")

  # CMake installs only a library that it has built, so it builds an empty one to be replaced.
  file(CONFIGURE OUTPUT "${stem}.c" CONTENT "typedef int gpuisa_nothing;\n")
  set_source_files_properties("${stem}.c" PROPERTIES OBJECT_DEPENDS "${archive}")
  target_sources(${target}_static PRIVATE "${stem}.c")
  add_dependencies(${target}_static ${target}_cargo)
  add_custom_command(TARGET ${target}_static POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy "${archive}" "$<TARGET_FILE:${target}_static>" VERBATIM)

  target_sources(${target}_shared PRIVATE "${stem}.c")
  target_link_libraries(${target}_shared PRIVATE ${target}_static)
  if(APPLE)
    list(JOIN ${target}_functions "\n_" exports)
    file(CONFIGURE OUTPUT "${stem}.exports" CONTENT "_${exports}\n")
    target_link_options(${target}_shared PRIVATE "LINKER:-dead_strip,-exported_symbols_list,${stem}.exports")
  else()
    list(JOIN ${target}_functions "\n" exports)
    file(CONFIGURE OUTPUT "${stem}.def" CONTENT "EXPORTS\n${exports}\n")
    target_sources(${target}_shared PRIVATE "${stem}.def")
  endif()
  if(MINGW)
    target_link_options(${target}_shared PRIVATE -static LINKER:--gc-sections,--strip-all)
  elseif(WIN32)
    # The import library would have the static one's name.
    get_target_property(name ${target}_shared OUTPUT_NAME)
    set_target_properties(${target}_shared PROPERTIES ARCHIVE_OUTPUT_NAME ${name}.dll)
  endif()
endfunction()
