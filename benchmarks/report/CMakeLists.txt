# gpukit_add_pytest(<test name> [<VARIABLE>=<value>]...) runs the Python tests under the current folder.
function(gpukit_add_pytest name)
  set(skip "echo 'Skipped: scripts/setup --tests installs pytest, matplotlib and Jinja'; exit ${skipped}")
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND sh -c "python=$(\"$0\" pytest) && exec \"$python\" -m pytest -c \"$1\" .; ${skip}"
                   ${PROJECT_SOURCE_DIR}/scripts/find-python ${PROJECT_SOURCE_DIR}/benchmarks/report/pyproject.toml)
  set_tests_properties(${name} PROPERTIES LABELS simulator SKIP_RETURN_CODE ${skipped} TIMEOUT 600 ENVIRONMENT "${ARGN}")
endfunction()

gpukit_add_pytest(report $<$<TARGET_EXISTS:gpukit-bench-sim>:GPUKIT_BENCH_SIM=$<TARGET_FILE:gpukit-bench-sim>>)
