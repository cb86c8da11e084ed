# A parent with targets of the names that gpukit's own programs use. Adding gpukit must change nothing of its own.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
enable_testing()
foreach(library fmt Catch2)
  add_library(${library} INTERFACE)
  add_library(${library}::${library} ALIAS ${library})
endforeach()
add_custom_target(programs)

function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  set(${result} "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}|${CMAKE_CUDA_ARCHITECTURES}|${options}"
      PARENT_SCOPE)
endfunction()

describe_settings(before)
add_subdirectory(../../.. gpukit)
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "gpukit changed the parent's settings from ${before} to ${after}")
endif()
