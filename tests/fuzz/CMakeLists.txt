# The readers' properties. Every build replays corpus/; the script `run` builds the same program with libFuzzer.
option(GPUKIT_LIBFUZZER "Build fuzz-readers with libFuzzer, which needs clang" OFF)
find_package(yaml-cpp QUIET)
if(NOT fmt_FOUND OR NOT CLI11_FOUND OR NOT yaml-cpp_FOUND)
  return()
endif()

# Compiled again, as one file, to get the sanitizers.
set(readers harness/numbers.cpp harness/options.cpp harness/words.cpp hgemm/case_files.cpp suite/plan.cpp
            suite/yaml_tree.cpp transfer/sweep.cpp versus/gemm/case.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/benchmarks/)
add_executable(fuzz-readers ${readers} main.cpp)
set_target_properties(fuzz-readers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(fuzz-readers PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(fuzz-readers PRIVATE fmt::fmt CLI11::CLI11
                      $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

if(GPUKIT_LIBFUZZER)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz-readers PRIVATE -O1 -gline-tables-only -DGPUKIT_LIBFUZZER)
else()
  target_compile_options(fuzz-readers PRIVATE -O0)
  add_test(NAME fuzz-corpus COMMAND fuzz-readers ${CMAKE_CURRENT_SOURCE_DIR}/corpus)
  set_tests_properties(fuzz-corpus PROPERTIES TIMEOUT 120)
endif()
target_compile_options(fuzz-readers PRIVATE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzz-readers PRIVATE ${sanitizers})
