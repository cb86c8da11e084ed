cmake_minimum_required(VERSION 3.22)
# A VERSION here would become that of a parent project that states none.
project(gpukit DESCRIPTION "GPU kernel and timing toolkit" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  option(GPUKIT_BUILD_PROGRAMS "Build gpukit's benchmarks, examples and tests" ON)
endif()
option(GPUKIT_INSTALL "Install gpukit's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})

include(cmake/version.cmake)
include(cmake/library.cmake)
include(cmake/package/boost_context.cmake)
include(cmake/package/note_90a.cmake)
set(GPUKIT_SIMCC_ROOT ${PROJECT_SOURCE_DIR} CACHE INTERNAL "")
include(cmake/package/simcc.cmake)

if(GPUKIT_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND GPUKIT_BUILD_PROGRAMS)
  include(cmake/platform.cmake)
  include(cmake/dependencies.cmake)
  include(cmake/programs.cmake)
  include(cmake/testing.cmake)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
