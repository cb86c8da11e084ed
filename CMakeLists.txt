cmake_minimum_required(VERSION 3.22)
project(gpukit VERSION 0.1.0 DESCRIPTION "GPU kernel and timing toolkit" LANGUAGES CXX)

add_library(gpukit INTERFACE)
add_library(gpukit::gpukit ALIAS gpukit)
target_include_directories(gpukit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(gpukit INTERFACE cxx_std_17)

include(cmake/simulator.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/programs.cmake)
  enable_testing()
  find_package(fmt REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
