# A project of its own that uses gpukit: cmake -S examples/consumer -B build-consumer && cmake --build build-consumer
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

add_subdirectory(../.. gpukit)  # add_subdirectory(gpukit), where gpukit is a folder of your project

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 90a CACHE STRING "90a, not 90, gives an H100 its fastest GEMM")
  enable_language(CUDA)
  add_executable(app app.cu)
  target_link_libraries(app PRIVATE gpukit::gpukit)
endif()

# The same source on the CPU, with a 64-lane vendor's traits.
if(TARGET gpukit::simulator)
  add_executable(app-sim app_simulated.cpp)
  target_link_libraries(app-sim PRIVATE gpukit::simulator)
  set_target_properties(app-sim PROPERTIES GPUKIT_SIMULATE iluvatar)
endif()
