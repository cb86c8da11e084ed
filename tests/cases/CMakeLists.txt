foreach(runtime gpu sim)
  if(TARGET cases-all-${runtime})
    target_link_libraries(cases-all-${runtime} PRIVATE $<IF:$<STREQUAL:${runtime},sim>,cases-sim,cases>)
  endif()
endforeach()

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
