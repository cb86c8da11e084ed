# The report's tests. Those that run the simulator's program are skipped where it was not built.
set(python ${PROJECT_SOURCE_DIR}/.venv/bin/python)
add_test(NAME report WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND sh -c
         "[ -x \"\${0%/*}/pytest\" ] && exec \"$0\" -m pytest; echo 'Skipped: run scripts/setup --tests'; exit ${skipped}"
         ${python})
set_tests_properties(report PROPERTIES LABELS simulator SKIP_RETURN_CODE ${skipped} TIMEOUT 600)
if(TARGET gpukit-bench-sim)
  set_tests_properties(report PROPERTIES ENVIRONMENT GPUKIT_BENCH_SIM=$<TARGET_FILE:gpukit-bench-sim>)
endif()
