# Each tests/<folder>/<name>_test.cu becomes <folder>-<name>-sim and <folder>-<name>-gpu.
# A <name>_gpu_test.cu is for NVIDIA's GPUs alone, and a <name>_test.cpp for the simulator alone.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_CUDA_FLAGS_RELEASE -O1)  # for the host's part; kernels are always optimised in full

add_custom_target(tests)  # the programs that are built from this folder

function(gpukit_add_script name script)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS build TIMEOUT 600)
endfunction()

if(GPUKIT_SANITIZE)
  add_subdirectory(simulator)
else()
  add_subdirectory(build)
  gpukit_add_script(scripts-setup scripts/setup.sh)
  gpukit_add_script(scripts-architectures scripts/architectures.sh)
endif()
if(TARGET gpukit-bench-sim)
  gpukit_add_script(benchmarks-program benchmarks/program.sh $<TARGET_FILE:gpukit-bench-sim>)
  gpukit_add_script(benchmarks-gemm benchmarks/gemm.sh $<TARGET_FILE:gpukit-bench-sim>)
endif()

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
    add_dependencies(tests ${name})
  endif()
  gpukit_add_run(${name} ${runtime} ${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cu */*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^(.*)/(.*)_test\\..*$" "\\1-\\2" name ${source})
  if(name MATCHES "_gpu$")
    string(REGEX REPLACE "_gpu$" "-gpu" name ${name})
    if(platform MATCHES "nvidia|none")
      gpukit_add_test(${name} GPU ${source})
    endif()
    continue()
  endif()
  gpukit_add_test(${name}-sim SIMULATOR ${source})
  if(source MATCHES "\\.cu$")
    gpukit_add_test(${name}-gpu GPU ${source})
  endif()
endforeach()
