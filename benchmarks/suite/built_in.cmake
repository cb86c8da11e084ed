# Writes the shipped suites and the commit of ${root} to ${output} as C++. The file changes only when they do.
cmake_minimum_required(VERSION 3.22)

# Naming .git keeps a copy inside another repository from taking that one's commit.
set(git git --no-optional-locks --git-dir=${root}/.git --work-tree=${root})
execute_process(COMMAND ${git} rev-parse --short=12 HEAD OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND ${git} status --porcelain --untracked-files=no OUTPUT_VARIABLE changes ERROR_QUIET)
if(NOT commit MATCHES "^[0-9a-f]+$")
  set(commit unknown)
elseif(NOT changes STREQUAL "")
  string(APPEND commit -dirty)
endif()

file(GLOB files ${root}/benchmarks/suites/*.yaml)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND suites "{\"${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()

file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [=[
#include "suite/built_in.hpp"

const char* bench::suite::built_commit() { return "@commit@"; }
std::map<std::string, std::string> bench::suite::shipped_suites() { return {@suites@}; }
]=])
