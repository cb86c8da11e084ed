# The C interface: lib/libgpukit.so for the GPU, and lib/libgpukit-sim.so for the simulator.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
gpukit_join_in_quick_build(sources types "/gemm_[^/]*$")
gpukit_join_in_quick_build(sources calls "/(arrays|gemm|runtime)\\.cu$")
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

foreach(runtime IN LISTS runtimes)
  set(suffix "${suffix_${runtime}}")
  set(target gpukit-c${suffix})
  add_library(${target} SHARED)
  target_include_directories(${target} PUBLIC include)
  gpukit_build_for(${target} ${runtime} ${sources})
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gpukit${suffix} LINK_DEPENDS ${exports}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()

if(GPUKIT_QUICK_GPU_BUILD AND TARGET gpukit-c)  # .ci/compilers checks its sources as one file
  set_target_properties(gpukit-c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
