# gpukit as other CMake projects get it.
if(platform STREQUAL "nvidia")
  list(JOIN CMAKE_CUDA_ARCHITECTURES $<SEMICOLON> architectures)
  set(cuda -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_CUDA_ARCHITECTURES=${architectures}
           -DCMAKE_CUDA_FLAGS=${CMAKE_CUDA_FLAGS_RELEASE})
  gpukit_add_script(package-cuda-project cuda_project.sh ${CMAKE_CUDA_COMPILER})
endif()

gpukit_add_script(package-subproject subproject.sh)
gpukit_add_script(package-install install.sh ${gpukit_VERSION})

find_package(Git QUIET)
gpukit_note_if_missing("${Git_FOUND}" "git" "test of FetchContent")
set(projects subdirectory find_package)
if(Git_FOUND)
  list(APPEND projects fetch_content)
endif()

foreach(project IN LISTS projects)
  set(test package-consumer-${project})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${project})
  set(script consumer.sh ${project} ${folder} ${gpukit_VERSION} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  # All three compile the same program, so in a quick build one has nvcc.
  if(NOT platform STREQUAL "nvidia" OR (GPUKIT_QUICK_GPU_BUILD AND NOT project STREQUAL "find_package"))
    gpukit_add_script(${test} ${script} -DCMAKE_CUDA_COMPILER=NOTFOUND)
  else()
    gpukit_add_script(${test} ${script} ${cuda})
    gpukit_add_command(${test}-gpu GPU ${folder}/app)
    set_tests_properties(${test} PROPERTIES FIXTURES_SETUP ${test})
    set_tests_properties(${test}-gpu PROPERTIES FIXTURES_REQUIRED ${test})
  endif()
endforeach()
