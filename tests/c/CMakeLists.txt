# The C++ compiler builds the C programs, because make's CC may name a GPU's.
set(script bash ${CMAKE_CURRENT_SOURCE_DIR}/programs.sh ${CMAKE_CXX_COMPILER})
if(TARGET gpukit-c-sim)
  gpukit_add_command(c-interface-sim SIMULATOR ${script} $<TARGET_FILE:gpukit-c-sim>)
endif()
if(TARGET gpukit-c)
  gpukit_add_command(c-interface-gpu GPU ${script} $<TARGET_FILE:gpukit-c>)
endif()
