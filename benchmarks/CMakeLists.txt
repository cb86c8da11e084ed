# Every source under benchmarks/ goes into gpukit-bench and gpukit-bench-sim. A .cpp file knows nothing of the runtime
# and is compiled once; a .cu file is compiled for each program, and a <name>_gpu.cu for NVIDIA's GPUs alone.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/benchmarks/suite/[^/]*$")
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS *.cu)
list(FILTER kernel_sources EXCLUDE REGEX "/standalone\\.cu$")
list(FILTER host_sources EXCLUDE REGEX "/benchmarks/(cases|planner/gpukit_fit)/")
list(FILTER kernel_sources EXCLUDE REGEX "/benchmarks/cases/")

if(GPUKIT_QUICK_GPU_BUILD)  # the examples and .ci/compilers take the library's kernels further
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-fdevice-syntax-only>)
  add_compile_definitions(GPUKIT_SMALL_TILES)
endif()

# What the contest's programs link too is in the libraries bench_harness and bench_platform.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp versus/gemm/case.cpp versus/gemm/sets.cpp)
file(GLOB platform_sources harness/platform.cu versus/gemm/host_reference.cu versus/gemm/cublas_gpu.cu)
file(GLOB contest_sources CONFIGURE_DEPENDS hgemm/*)
list(REMOVE_ITEM host_sources ${harness_sources} ${contest_sources})
list(REMOVE_ITEM kernel_sources ${platform_sources} ${contest_sources})
# The sources of one group must not define the same name.
gpukit_join_in_quick_build(kernel_sources first_group
                           "/(info|memory/reduce|gemm/(command|subject_(bias_gelu|layers|other_types|scaled)))\\.cu$")
gpukit_join_in_quick_build(kernel_sources second_group "/(timing|memory/copy|contest|data|present|hardware)\\.cu$")

if(fmt_FOUND AND CLI11_FOUND AND nlohmann_json_FOUND)
  add_library(bench_harness STATIC ${harness_sources})
  target_include_directories(bench_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(bench_harness PUBLIC fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_compile_options(bench_harness PRIVATE -O0)
  add_library(bench_host OBJECT ${host_sources})
  target_link_libraries(bench_host PUBLIC bench_harness)
  target_compile_options(bench_host PRIVATE -O0)  # nothing here is timed
endif()

set(buildable "")
foreach(runtime IN LISTS runtimes)
  set(suffix "${suffix_${runtime}}")
  set(sources ${kernel_sources})
  set(shared ${platform_sources})
  set(peers "")
  if(runtime STREQUAL "GPU" AND platform STREQUAL "nvidia")
    set(peers CUDA::cublas CUDA::cublasLt)
  else()
    list(FILTER sources EXCLUDE REGEX "_gpu\\.cu$")
    list(FILTER shared EXCLUDE REGEX "_gpu\\.cu$")
  endif()

  gpukit_add_program(gpukit-selftest${suffix} ${runtime} selftest/standalone.cu)
  string(APPEND buildable "gpukit-selftest${suffix}\n")
  if(peers AND NOT TARGET CUDA::cublasLt)
    gpukit_note_if_missing(OFF "the CUDA toolkit's cuBLAS" "gpukit-bench for the GPU")
  elseif(TARGET bench_host)
    gpukit_add_program(gpukit-bench${suffix} ${runtime} ${sources})
    set_target_properties(gpukit-bench${suffix} PROPERTIES GPUKIT_SIMULATE_ARCH 90)  # for --arch
    gpukit_add_library(bench_platform${suffix} ${runtime} ${shared})
    target_link_libraries(bench_platform${suffix} PUBLIC bench_harness ${peers})
    target_link_libraries(gpukit-bench${suffix} PRIVATE bench_host bench_platform${suffix})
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
add_subdirectory(suite)
add_subdirectory(cases)
add_subdirectory(hgemm)
add_subdirectory(report)
add_subdirectory(planner)
