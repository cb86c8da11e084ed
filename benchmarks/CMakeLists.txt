# Every source under benchmarks/ goes into gpukit-bench and gpukit-bench-sim. A .cpp file knows nothing of the runtime
# and is compiled once; a .cu file is compiled for each program, and a <name>_gpu.cu for NVIDIA's GPUs alone.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS *.cu)
list(FILTER kernel_sources EXCLUDE REGEX "/standalone\\.cu$")

if(fmt_FOUND AND CLI11_FOUND AND nlohmann_json_FOUND)
  add_library(bench_host OBJECT ${host_sources})
  target_include_directories(bench_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(bench_host PUBLIC fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_compile_options(bench_host PRIVATE -O0)  # nothing here is timed
endif()

set(buildable "")
foreach(runtime IN LISTS runtimes)
  set(suffix "")
  set(sources ${kernel_sources})
  set(peers "")
  if(runtime STREQUAL "SIMULATOR")
    set(suffix -sim)
  endif()
  if(runtime STREQUAL "GPU" AND platform STREQUAL "nvidia")
    set(peers CUDA::cublas CUDA::cublasLt)
  else()
    list(FILTER sources EXCLUDE REGEX "_gpu\\.cu$")
  endif()

  gpukit_add_program(gpukit-selftest${suffix} ${runtime} selftest/standalone.cu)
  string(APPEND buildable "gpukit-selftest${suffix}\n")
  if(peers AND NOT TARGET CUDA::cublasLt)
    gpukit_note_if_missing(OFF "the CUDA toolkit's cuBLAS" "gpukit-bench for the GPU")
  elseif(TARGET bench_host)
    gpukit_add_program(gpukit-bench${suffix} ${runtime} ${sources})
    target_link_libraries(gpukit-bench${suffix} PRIVATE bench_host ${peers})
    string(APPEND buildable "gpukit-bench${suffix}\n")
  endif()

  # The self-test is built on its own only where it is not a command of gpukit-bench.
  if(TARGET gpukit-bench${suffix})
    set_target_properties(gpukit-selftest${suffix} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(programs gpukit-bench${suffix})
  else()
    add_dependencies(programs gpukit-selftest${suffix})
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/programs.txt "${buildable}")  # for scripts/run

foreach(vendor nvidia iluvatar metax amd_cdna amd_rdna)
  gpukit_add_run(bench-selftest-${vendor}-sim SIMULATOR gpukit-bench-sim selftest --vendor ${vendor})
endforeach()
gpukit_add_run(bench-selftest-gpu GPU gpukit-bench selftest)
add_subdirectory(report)
