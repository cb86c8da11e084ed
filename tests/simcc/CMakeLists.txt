# programs/ has CUDA that was written for nvcc, each file with what it prints on an H100.
if(NOT SIMULATOR IN_LIST runtimes OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  gpukit_add_run(simcc SIMULATOR simcc-mistakes)
  return()
endif()

function(add_checked name source)
  add_executable(simcc-${name} ${source})
  gpukit_simcc(simcc-${name} ${ARGN})
  target_compile_options(simcc-${name} PRIVATE -w -UNDEBUG)
endfunction()

file(GLOB programs CONFIGURE_DEPENDS programs/*.cu)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_checked(${name} ${program})
  target_compile_options(simcc-${name} PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/skip_barrier.hpp)
endforeach()
add_checked(mistakes mistakes.cu)
add_checked(own_kernels own_kernels.cu ARCH 90a)

gpukit_add_pytest(simcc GPUKIT_TEST_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} GPUKIT_CXX=${CMAKE_CXX_COMPILER})
