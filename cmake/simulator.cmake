# gpukit::simulator runs a target's kernels on the CPU. The target's GPUKIT_SIMULATE property names the vendor.
find_library(GPUKIT_BOOST_CONTEXT boost_context)
if(GPUKIT_BOOST_CONTEXT)
  add_library(gpukit_simulator INTERFACE)
  add_library(gpukit::simulator ALIAS gpukit_simulator)
  set(vendor $<TARGET_PROPERTY:GPUKIT_SIMULATE>)
  target_compile_definitions(gpukit_simulator INTERFACE GPUKIT_SIMULATE=$<IF:$<BOOL:${vendor}>,${vendor},nvidia>)
  target_link_libraries(gpukit_simulator INTERFACE gpukit::gpukit ${GPUKIT_BOOST_CONTEXT})
endif()
