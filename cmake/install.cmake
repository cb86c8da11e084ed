# Installs the headers, the CMake package and simcc. None holds a path of this machine, so the folder can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/gpukit)

install(DIRECTORY include/gpukit DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN *.hpp PATTERN *.inc)
install(TARGETS gpukit gpukit_simulator EXPORT gpukit-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT gpukit-targets NAMESPACE gpukit:: DESTINATION ${package_folder})
install(DIRECTORY cmake/package/ DESTINATION ${package_folder} FILES_MATCHING PATTERN *.cmake)
write_basic_package_version_file(gpukit-config-version.cmake VERSION ${gpukit_VERSION}
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/gpukit-config-version.cmake DESTINATION ${package_folder})

# simcc lies as in the checkout, except for the way to the headers. gpukit-simcc is a link to it.
set(simcc_root ${CMAKE_INSTALL_DATADIR}/gpukit)
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/gpukit/scripts ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_simcc ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gpukit/scripts/simcc)
file(READ scripts/simcc script)
string(REPLACE "\"../include\"" "\"${to_headers}\"" script "${script}")
file(WRITE ${PROJECT_BINARY_DIR}/to_install/simcc "${script}")
file(CREATE_LINK ${to_simcc} ${PROJECT_BINARY_DIR}/to_install/gpukit-simcc SYMBOLIC)
install(PROGRAMS ${PROJECT_BINARY_DIR}/to_install/simcc DESTINATION ${simcc_root}/scripts)
install(FILES ${PROJECT_BINARY_DIR}/to_install/gpukit-simcc DESTINATION ${CMAKE_INSTALL_BINDIR})
install(DIRECTORY simcc DESTINATION ${simcc_root} PATTERN __pycache__ EXCLUDE PATTERN pyproject.toml EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  # Nothing that is installed is compiled.
  set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
  set(CMAKE_SKIP_PACKAGE_ALL_DEPENDENCY ON)

  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_VERSION ${gpukit_VERSION})
  set(CPACK_PACKAGE_FILE_NAME gpukit-${gpukit_VERSION})
  include(CPack)
  file(REMOVE ${CPACK_SOURCE_OUTPUT_CONFIG_FILE})  # its package_source would pack the build folder too
endif()
