# The labels `stress` and `sanitizer`, for NVIDIA's GPUs. docs/testing.md says how to run them.
if(NOT platform MATCHES "nvidia|none")
  return()
endif()

if(GPU IN_LIST runtimes)
  gpukit_add_program(stress-gpu GPU stress_gpu.cu jobs_gpu.cu)
  target_link_libraries(stress-gpu PRIVATE test_support)
endif()
foreach(tag threads graphs streams full pending)
  gpukit_add_run(stress-${tag} GPU stress-gpu "[${tag}]")
  set_tests_properties(stress-${tag} PROPERTIES LABELS stress RUN_SERIAL ON)
endforeach()

# These take so long that they exist only for `ctest -C sanitizer`.
get_directory_property(programs DIRECTORY .. BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "-gpu$")
foreach(tool memcheck racecheck initcheck synccheck)
  foreach(program IN LISTS programs)
    add_test(NAME ${tool}-${program} CONFIGURATIONS sanitizer
             COMMAND ${if_gpu} bash ${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh ${tool} $<TARGET_FILE:${program}>)
    set_tests_properties(${tool}-${program} PROPERTIES LABELS sanitizer SKIP_RETURN_CODE ${skipped} TIMEOUT 1800
                         FAIL_REGULAR_EXPRESSION "========= Warning")  # such as a full table, with exit status 0
    if(tool STREQUAL "racecheck")
      set_tests_properties(${tool}-${program} PROPERTIES RUN_SERIAL ON)
    endif()
  endforeach()
endforeach()

if(GPUKIT_QUICK_GPU_BUILD AND TARGET stress-gpu)
  set_target_properties(stress-gpu PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
