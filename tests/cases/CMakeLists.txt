if(TARGET cases-all-gpu)
  target_link_libraries(cases-all-gpu PRIVATE cases)
endif()
if(TARGET cases-all-sim)
  # The cases are built without the sanitizers, and a program's files have to agree on how fibers are switched.
  target_compile_options(cases-all-sim PRIVATE -fno-sanitize=all)
  target_link_libraries(cases-all-sim PRIVATE cases-sim -fno-sanitize=all)
endif()

# A program with a sound case and a broken one in one group. Its test builds it.
if(TARGET case-write-sim)
  set(sanitizers "")
  file(CONFIGURE OUTPUT memory/broken.cu CONTENT [[
#include "cases/case.hpp"
int broken() { return "a quote\", a )\" and a \\ in the message" + undeclared_name; }
]])
  gpukit_add_cases(some_rejected SIMULATOR OFF ${CMAKE_CURRENT_BINARY_DIR}/memory/broken.cu
                   ${PROJECT_SOURCE_DIR}/benchmarks/cases/memory/write.cu)
  gpukit_add_cases(none_rejected SIMULATOR ON ${CMAKE_CURRENT_BINARY_DIR}/memory/broken.cu)
  add_executable(with-broken-case EXCLUDE_FROM_ALL)
  target_link_libraries(with-broken-case PRIVATE some_rejected bench_suite bench_platform-sim)
  add_test(NAME cases-building COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/building.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(cases-building PROPERTIES LABELS build TIMEOUT 600)
endif()
