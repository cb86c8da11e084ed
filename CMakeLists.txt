cmake_minimum_required(VERSION 3.22)
project(gpukit VERSION 0.1.0 DESCRIPTION "GPU kernel and timing toolkit" LANGUAGES CXX)

add_library(gpukit INTERFACE)
add_library(gpukit::gpukit ALIAS gpukit)
target_include_directories(gpukit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(gpukit INTERFACE cxx_std_17 cuda_std_17)

include(cmake/simulator.cmake)
include(cmake/architectures.cmake)
# Deferred, because a parent project may enable CUDA after it has added this one.
cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL gpukit_note_missing_90a)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/platform.cmake)
  include(cmake/packages.cmake)
  include(cmake/programs.cmake)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
