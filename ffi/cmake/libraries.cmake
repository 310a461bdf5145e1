# gpuisa_add_libraries(TARGET NAME name FOLDERS headers... [SYSTEM libraries...]) makes the static and the
# shared library of TARGET's object, and TARGET itself, which links one of them.
#
# gpuisa_program_static is also gpuisa::program_static, and so on.

function(gpuisa_add_libraries target)
  cmake_parse_arguments(its "" NAME "FOLDERS;SYSTEM" ${ARGN})
  set(kinds static)
  get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
  if(has_shared_libraries)
    list(APPEND kinds shared)
  endif()

  set(targets ${target})
  add_library(${target} INTERFACE)
  foreach(kind IN LISTS kinds)
    set(library ${target}_${kind})
    list(APPEND targets ${library})
    string(TOUPPER ${kind} type)
    add_library(${library} ${type} "${CMAKE_CURRENT_BINARY_DIR}/${target}.o")
    add_dependencies(${library} ${target}_object)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME ${its_NAME} LINKER_LANGUAGE C)
    target_link_libraries(${library} PRIVATE ${its_SYSTEM})
    foreach(folder IN LISTS its_FOLDERS)
      target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}>")
    endforeach()
    target_include_directories(${library} INTERFACE "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  endforeach()

  if(has_shared_libraries)
    set_target_properties(${target}_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    # Its only symbols are those that it exports, which need no second table.
    target_link_options(${target}_shared PRIVATE
      "LINKER:--strip-all,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map")
  endif()
  if(BUILD_SHARED_LIBS AND has_shared_libraries)
    target_link_libraries(${target} INTERFACE ${target}_shared)
  else()
    target_link_libraries(${target} INTERFACE ${target}_static)
  endif()

  foreach(library IN LISTS targets)
    string(REGEX REPLACE "^gpuisa_" "" short ${library})
    set_target_properties(${library} PROPERTIES EXPORT_NAME ${short})
    add_library(gpuisa::${short} ALIAS ${library})
  endforeach()

  # pkg-config's file finds the others from where it lies, so the prefix may be chosen at install time, or moved.
  if(GPUISA_INSTALL)
    install(TARGETS ${targets} EXPORT gpuisa)
    list(TRANSFORM its_FOLDERS APPEND /)
    install(DIRECTORY ${its_FOLDERS} TYPE INCLUDE)
    file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    list(TRANSFORM its_SYSTEM PREPEND -l)
    list(JOIN its_SYSTEM " " system_flags)
    configure_file(cmake/gpuisa.pc.in ${its_NAME}.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${its_NAME}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
  endif()
endfunction()
