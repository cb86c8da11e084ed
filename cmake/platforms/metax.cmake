# cu-bridge's cucc, which takes nvcc's flags and renames the CUDA runtime's calls.
gpukit_from_environment(CUCC_PATH ${MACA_PATH}/tools/cu-bridge)
gpukit_find_compiler(cucc HINTS ${CUCC_PATH}/bin)
foreach(name runtime_cu mcruntime)
  find_library(maca_${name} ${name} HINTS ${MACA_PATH}/lib ${CUCC_PATH}/lib NO_CACHE REQUIRED)
  list(APPEND gpu_libraries ${maca_${name}})
endforeach()

set(gpu_vendor metax)
set(gpu_architectures "cucc's default")
set(gpu_command ${gpu_compiler} -I${CUCC_PATH}/include -Xcompiler -fPIC)
