# Tests of how gpukit compiles, links and installs.
add_subdirectory(package)
gpukit_add_script(build-missing-packages missing_packages.sh)
gpukit_add_script(build-layers layers.sh)

set(cxx ${CMAKE_CXX_COMPILER})
if(SIMULATOR IN_LIST runtimes)
  gpukit_add_script(build-headers-alone headers_alone.sh ${cxx})
  gpukit_add_script(build-header-order header_order.sh ${cxx})
  gpukit_add_script(build-mistakes mistakes.sh ${cxx})
  gpukit_add_script(build-in-a-project project/headers.sh ${cxx})
  gpukit_add_script(build-running-in-a-project project/running.sh ${cxx} ${GPUKIT_BOOST_CONTEXT} -I${GPUKIT_BOOST_HEADERS})
  add_subdirectory(linking)
endif()

if(platform STREQUAL "nvidia")
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  gpukit_add_script(build-headers-alone-on-cuda headers_alone.sh ${cxx} ${cuda_headers})
  gpukit_add_script(build-mistakes-on-cuda mistakes.sh ${cxx} ${CMAKE_CUDA_COMPILER} ${cuda_headers})
  gpukit_add_script(build-in-a-project-on-cuda project/headers.sh ${cxx} ${CMAKE_CUDA_COMPILER} ${cuda_headers}
                    $<$<TARGET_EXISTS:CUDA::nvrtc>:${CUDA_nvrtc_LIBRARY}>)
  gpukit_add_program(build-host-only GPU host_only.cpp)
  gpukit_add_run(build-host-only-gpu GPU build-host-only)
endif()
