# gpukit::simulator runs a target's kernels on the CPU. The target's GPUKIT_SIMULATE property names the vendor.
find_library(GPUKIT_BOOST_CONTEXT boost_context)
find_path(GPUKIT_BOOST_HEADERS boost/context/fiber.hpp)
if(GPUKIT_BOOST_CONTEXT AND GPUKIT_BOOST_HEADERS)
  add_library(gpukit_simulator INTERFACE)
  add_library(gpukit::simulator ALIAS gpukit_simulator)
  set(vendor $<TARGET_PROPERTY:GPUKIT_SIMULATE>)
  target_compile_definitions(gpukit_simulator INTERFACE GPUKIT_SIMULATE=$<IF:$<BOOL:${vendor}>,${vendor},nvidia>)
  # Kernels written for a GPU say `#pragma unroll`, and read floats as float4.
  target_compile_options(gpukit_simulator INTERFACE -Wno-unknown-pragmas -fno-strict-aliasing)
  target_include_directories(gpukit_simulator SYSTEM INTERFACE ${GPUKIT_BOOST_HEADERS})
  target_link_libraries(gpukit_simulator INTERFACE gpukit::gpukit ${GPUKIT_BOOST_CONTEXT} ${CMAKE_DL_LIBS})
endif()
