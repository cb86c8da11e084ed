# How gpukit's own programs are built: each .cu source once for the GPU and once, as C++, for the simulator.
option(GPUKIT_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
option(GPUKIT_SANITIZE "Build the simulator's tests with AddressSanitizer and UBSan" OFF)
option(GPUKIT_QUICK_GPU_BUILD "Optimise little, for GPU programs that will not be run. Needs CUDA 13" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(warnings -Wall -Wextra $<$<BOOL:${GPUKIT_WARNINGS_AS_ERRORS}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;${gpu_flags}>"
                    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${GPUKIT_WARNINGS_AS_ERRORS}>>:-Werror=all-warnings>)

set(simulator_flags -Og)  # the best sum of compile time and run time
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")  # these passes cost more in compile time than they save in the tests' runs
  foreach(pass tree-fre tree-ter tree-slsr tree-sink tree-ch forward-propagate ipa-pure-const ipa-reference shrink-wrap
               guess-branch-probability cprop-registers compare-elim split-wide-types combine-stack-adjustments reorder-blocks)
    list(APPEND simulator_flags -fno-${pass})
  endforeach()
endif()
if(GPUKIT_QUICK_GPU_BUILD)
  message(STATUS "gpukit: this is a quick GPU build, whose timings would mean nothing")
  # The kernels stop at PTX, which ptxas only checks. .ci/compilers shows it optimised wgmma.
  set(CMAKE_CUDA_FLAGS_RELEASE "-O0 -DNDEBUG --Ofast-compile=max")
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND -virtual REGEX "^[0-9]+[af]?$")
endif()

# What `make` builds: everything but the tests.
add_custom_target(programs)

# Compiles with gpu_command, so that stock CMake serves for a compiler that it does not know.
function(gpukit_add_gpu_object target source)
  cmake_path(GET source STEM stem)
  string(MD5 hash ${source})
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${stem}.${hash}.o)
  set(folders "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${gpu_command} -std=c++17 -O3 ${gpu_flags} "-I$<JOIN:${folders},;-I>" -MD -MF ${object}.d
            -c ${source} -o ${object}
    DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building ${stem} of ${target} for ${gpu_vendor}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${object})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

# A source has one language in a folder, so C++ sees it through a file that includes it.
function(gpukit_add_as_cpp target source)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
  string(REPLACE "../" "" name ${name})  # the build folder may lie outside the checkout
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/as_cpp/${name}.cpp CONTENT "#include \"${source}\"\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/as_cpp/${name}.cpp)
endfunction()

# In a quick build, the sources of `list` that match become one file, so that the library's headers are compiled once.
function(gpukit_join_in_quick_build list name pattern)
  if(GPUKIT_QUICK_GPU_BUILD)
    set(joined ${${list}})
    list(FILTER joined INCLUDE REGEX ${pattern})
    list(REMOVE_ITEM ${list} ${joined})
    list(JOIN joined "\"\n#include \"" joined)
    file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"${joined}\"\n" @ONLY)
    set(${list} ${${list}} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu PARENT_SCOPE)
  endif()
endfunction()

# gpukit_add_program(<target> GPU|SIMULATOR <source>...)
function(gpukit_add_program target runtime)
  add_executable(${target})
  gpukit_build_for(${target} ${runtime} ${ARGN})
endfunction()

# The same for what several programs link. They get only the objects that they call, so no command belongs in one.
function(gpukit_add_library target runtime)
  add_library(${target} STATIC EXCLUDE_FROM_ALL)
  gpukit_build_for(${target} ${runtime} ${ARGN})
endfunction()

function(gpukit_build_for target runtime)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    if(source MATCHES "\\.cu$" AND runtime STREQUAL "SIMULATOR")
      gpukit_add_as_cpp(${target} ${source})
    elseif(source MATCHES "\\.cu$" AND gpu_command)
      gpukit_add_gpu_object(${target} ${source})
    else()
      target_sources(${target} PRIVATE ${source})
    endif()
  endforeach()
  if(runtime STREQUAL "SIMULATOR")
    target_compile_options(${target} PRIVATE ${simulator_flags} ${sanitizers})
    target_link_libraries(${target} PRIVATE gpukit::simulator Threads::Threads ${sanitizers})
  else()
    target_link_libraries(${target} PRIVATE gpukit::gpukit ${gpu_libraries} Threads::Threads)
    set_target_properties(${target} PROPERTIES GPUKIT_NEEDS_GPU ON)
  endif()
endfunction()
