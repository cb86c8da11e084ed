# The commands `list` and `run` on the simulator, with no cases but some that go wrong on request.
if(TARGET bench_suite AND TARGET bench_platform-sim)
  add_executable(gpukit-bench-planted planted_cases.cpp)
  target_link_libraries(gpukit-bench-planted PRIVATE bench_suite cases_host bench_platform-sim)
  target_compile_options(gpukit-bench-planted PRIVATE -O0)
  gpukit_add_pytest(suite GPUKIT_BENCH_PLANTED=$<TARGET_FILE:gpukit-bench-planted>)
endif()
