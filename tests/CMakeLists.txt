# Each tests/<folder>/<name>_test.cu becomes <folder>-<name>-sim and <folder>-<name>-gpu.
# A <name>_gpu_test.cu is for NVIDIA's GPUs alone, and a <name>_test.cpp for the simulator alone.
# The tests of the library's own kernels get the simulated Hopper, which runs the other kernels too.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
if(NOT GPUKIT_QUICK_GPU_BUILD)
  set(CMAKE_CUDA_FLAGS_RELEASE -O1)  # for the host's part; the kernels are optimised in full
endif()

add_subdirectory(build)
add_subdirectory(c)
add_subdirectory(workflows)
add_subdirectory(suite)
add_subdirectory(docs)
add_subdirectory(simcc)
gpukit_add_script(scripts-setup scripts/setup.sh)
gpukit_add_script(scripts-run scripts/run.sh)
gpukit_add_script(scripts-architectures scripts/architectures.sh)
gpukit_add_script(scripts-platforms scripts/platforms.sh)
if(TARGET gpukit-bench-sim)
  gpukit_add_script(benchmarks-program benchmarks/program.sh $<TARGET_FILE:gpukit-bench-sim>)
  gpukit_add_script(benchmarks-gemm benchmarks/gemm.sh $<TARGET_FILE:gpukit-bench-sim>)
  gpukit_add_script(benchmarks-memory benchmarks/memory.sh $<TARGET_FILE:gpukit-bench-sim>)
endif()

if(GPUKIT_SANITIZE AND SIMULATOR IN_LIST runtimes)
  # These checks of pointers are a large part of the compile time, and ASan stops an access through such a pointer.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=null,vptr,object-size,pointer-overflow -fno-sanitize-recover=all)
  add_subdirectory(simulator)
endif()
add_subdirectory(fuzz)

if(NOT Catch2_FOUND OR NOT fmt_FOUND)
  add_test(NAME c++-tests COMMAND sh -c "echo 'Skipped: they need Catch2 (catch2) and fmt (libfmt-dev)'; exit ${skipped}")
  set_tests_properties(c++-tests PROPERTIES SKIP_RETURN_CODE ${skipped})
  return()
endif()

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(test_support PUBLIC Catch2::Catch2 fmt::fmt)
target_compile_options(test_support PRIVATE -O0)

function(gpukit_add_test name runtime source)
  if(runtime IN_LIST runtimes)
    gpukit_add_program(${name} ${runtime} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    if(GPUKIT_QUICK_GPU_BUILD)
      target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-fdevice-syntax-only>)
    endif()
  endif()
  gpukit_add_run(${name} ${runtime} ${name})
endfunction()

# These take long, and their kernels are the library's, which the benchmarks and examples compile too.
function(leave_out_of_quick_build target)
  if(GPUKIT_QUICK_GPU_BUILD AND TARGET ${target} AND target MATCHES "^(gemm|reduce|copy|tile|timing|runtime|hopper)-"
     AND NOT target STREQUAL "tile-kernels-gpu")
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cu */*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^(.*)/(.*)_test\\..*$" "\\1-\\2" name ${source})
  if(name MATCHES "_gpu$")
    string(REGEX REPLACE "_gpu$" "-gpu" name ${name})
    if(platform MATCHES "nvidia|none")
      gpukit_add_test(${name} GPU ${source})
      leave_out_of_quick_build(${name})
    endif()
    continue()
  endif()
  gpukit_add_test(${name}-sim SIMULATOR ${source})
  if(name MATCHES "^(hopper-|gemm-|reduce-|copy-|tile-(attention|kernels)|runtime-launch)" AND TARGET ${name}-sim)
    set_target_properties(${name}-sim PROPERTIES GPUKIT_SIMULATE_ARCH 90)
  endif()
  if(source MATCHES "\\.cu$")
    gpukit_add_test(${name}-gpu GPU ${source})
    leave_out_of_quick_build(${name}-gpu)
  endif()
endforeach()

if(SIMULATOR IN_LIST runtimes)
  foreach(name gemm-numbers gemm-rules)  # their shapes are too small for any other tile
    target_compile_definitions(${name}-sim PRIVATE GPUKIT_SMALL_TILES)
  endforeach()
endif()

add_subdirectory(cases)
add_subdirectory(stress)
if(SIMULATOR IN_LIST runtimes)
  add_subdirectory(hopper)
endif()

if(GPUKIT_SANITIZE AND TARGET simulator-checks-sim)
  # UBSan would stop at the planted misalignment before the simulator does.
  target_compile_options(simulator-checks-sim PRIVATE -fno-sanitize=alignment)
  # These compile the same code again for many types and layouts, and the other tests of their families have both
  # sanitizers. Here a stray access shows only through the poison around a guarded matrix; simcc/own_kernels.cu checks
  # every access of groups with wild ends.
  foreach(name gemm-epilogue gemm-fold gemm-gate gemm-grouped gemm-half gemm-numbers gemm-scaled gemm-types
               reduce-matrices tile-attention tile-tiled_kernel)
    target_compile_options(${name}-sim PRIVATE -fno-sanitize=all)
    target_link_libraries(${name}-sim PRIVATE -fno-sanitize=all)
  endforeach()
  # UBSan makes these slow, and the simulator checks their wide accesses by itself.
  foreach(name copy-copy copy-quantize gemm-rules hopper-copies hopper-wgmma reduce-arrays tile-gemm_tile tile-kernels)
    target_compile_options(${name}-sim PRIVATE -fno-sanitize=undefined)
  endforeach()
endif()
