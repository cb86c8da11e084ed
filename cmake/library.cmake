# The two targets that users link.
add_library(gpukit INTERFACE)
add_library(gpukit::gpukit ALIAS gpukit)
target_include_directories(gpukit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# CMake refuses the feature of a language that another folder has enabled and the user's folder has not.
target_compile_features(gpukit INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>
                                         $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>)

# gpukit::simulator runs a target's kernels on the CPU. The target's GPUKIT_SIMULATE property names the vendor,
# and a GPUKIT_SIMULATE_ARCH of 90 makes NVIDIA's chip a Hopper.
add_library(gpukit_simulator INTERFACE)
add_library(gpukit::simulator ALIAS gpukit_simulator)
set_target_properties(gpukit_simulator PROPERTIES EXPORT_NAME simulator)
set(vendor $<TARGET_PROPERTY:GPUKIT_SIMULATE>)
set(architecture $<TARGET_PROPERTY:GPUKIT_SIMULATE_ARCH>)
target_compile_definitions(gpukit_simulator INTERFACE GPUKIT_SIMULATE=$<IF:$<BOOL:${vendor}>,${vendor},nvidia>
                                                      $<$<BOOL:${architecture}>:GPUKIT_SIMULATE_ARCH=${architecture}>)
# Kernels written for a GPU say `#pragma unroll`, take over-aligned arguments, and read floats as float4.
target_compile_options(gpukit_simulator INTERFACE -Wno-unknown-pragmas -Wno-psabi -fno-strict-aliasing)
target_link_libraries(gpukit_simulator INTERFACE gpukit::gpukit gpukit::boost_context ${CMAKE_DL_LIBS})
