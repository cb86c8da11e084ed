gpukit_find_compiler(hipcc HINTS ${ROCM_PATH}/bin)
find_library(hip_runtime amdhip64 HINTS ${ROCM_PATH}/lib NO_CACHE REQUIRED)
if(NOT gpu_architectures)
  execute_process(COMMAND rocm_agent_enumerator OUTPUT_VARIABLE agents ERROR_QUIET)
  string(REGEX MATCH "gfx[1-9][0-9a-f]+" gpu_architectures "${agents} gfx90a")
endif()
list(TRANSFORM gpu_architectures PREPEND --offload-arch= OUTPUT_VARIABLE architecture_flags)

# The host pass cannot see the warp size, so the build has to say it.
if(gpu_architectures MATCHES "^(gfx9[0-9a-f]+;?)+$")
  set(gpu_vendor amd_cdna)
elseif(gpu_architectures MATCHES "^(gfx1[0-9]+;?)+$")
  set(gpu_vendor amd_rdna)
else()
  message(FATAL_ERROR "gpukit: '${gpu_architectures}' must be all gfx9 (64 lanes) or all gfx10 and up (32 lanes).")
endif()

set(gpu_command ${gpu_compiler} -x hip ${architecture_flags} -DGPUKIT_VENDOR=${gpu_vendor} -fPIC)
set(gpu_libraries ${hip_runtime})
