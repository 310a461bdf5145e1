# Installs the headers, the libraries, and the packages for CMake and pkg-config. They find their
# files from where they lie, so the prefix may be chosen at install time, or moved.

list(TRANSFORM libraries PREPEND gpuisa_ OUTPUT_VARIABLE targets)
install(TARGETS gpuisa ${targets} EXPORT gpuisa)
install(DIRECTORY include/ TYPE INCLUDE)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gpuisa")
install(EXPORT gpuisa NAMESPACE gpuisa:: FILE gpuisa-config.cmake DESTINATION "${package_folder}")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(gpuisa-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpuisa-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/gpuisa.pc.in gpuisa.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpuisa.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
