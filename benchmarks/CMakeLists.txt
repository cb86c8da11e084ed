# Every source under benchmarks/ goes into gpukit-bench and gpukit-bench-sim. A .cpp file knows nothing of the runtime
# and is compiled once; a .cu file is compiled for each program, and a <name>_gpu.cu for the GPU alone.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS *.cu)

add_library(bench_host OBJECT ${host_sources})
target_include_directories(bench_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_host PUBLIC fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_options(bench_host PRIVATE -O0)  # nothing here is timed

if(GPUKIT_HAS_GPU_COMPILER)
  gpukit_add_program(gpukit-bench GPU ${kernel_sources})
  target_link_libraries(gpukit-bench PRIVATE bench_host CUDA::cublas CUDA::cublasLt)
endif()

list(FILTER kernel_sources EXCLUDE REGEX "_gpu\\.cu$")
gpukit_add_program(gpukit-bench-sim SIMULATOR ${kernel_sources})
target_link_libraries(gpukit-bench-sim PRIVATE bench_host)
