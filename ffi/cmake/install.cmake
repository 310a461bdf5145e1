# Installs the package for CMake, which has the libraries of libraries.cmake. `cpack` makes an archive of all.

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gpuisa")
install(EXPORT gpuisa NAMESPACE gpuisa:: FILE gpuisa-config.cmake DESTINATION "${package_folder}")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(gpuisa-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpuisa-config-version.cmake" DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
