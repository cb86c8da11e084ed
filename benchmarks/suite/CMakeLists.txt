# The commands `list` and `run`.
find_package(yaml-cpp QUIET)
gpukit_note_if_missing("${yaml-cpp_FOUND}" "yaml-cpp (libyaml-cpp-dev)" "gpukit-bench list or run")
if(NOT yaml-cpp_FOUND OR NOT TARGET bench_host)
  return()
endif()

set(built_in ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp)
add_custom_target(bench_suite_built_in BYPRODUCTS ${built_in} VERBATIM COMMAND ${CMAKE_COMMAND}
                  -Droot=${PROJECT_SOURCE_DIR} -Doutput=${built_in} -P ${CMAKE_CURRENT_SOURCE_DIR}/built_in.cmake)
set_source_files_properties(${built_in} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(bench_suite OBJECT ${sources} ${built_in})
add_dependencies(bench_suite bench_suite_built_in)
set_target_properties(bench_suite PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(bench_suite PRIVATE ..)
target_compile_options(bench_suite PRIVATE -O0)  # nothing here is timed
# The target has a namespace from yaml-cpp 0.8 on.
target_link_libraries(bench_suite PRIVATE fmt::fmt $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

foreach(program gpukit-bench gpukit-bench-sim)
  if(TARGET ${program})
    target_link_libraries(${program} PRIVATE bench_suite)
  endif()
endforeach()
