#!/usr/bin/env bash
# Usage: consumer.sh PROJECT BUILD_FOLDER VERSION [CMAKE_ARGUMENT]...
# Builds a project of examples/consumer against the working tree, and runs it on the simulator.
# shellcheck source=../../support/expect.sh
source "$(dirname "$0")/../../support/expect.sh"
project=$1 build=$2 version=$3
arguments=("${@:4}")

prepare_subdirectory() { :; }

# The tree may be no repository, or differ from its last commit.
prepare_fetch_content() {
  mkdir "$work/repository"
  cp -r "$root"/{CMakeLists.txt,cmake,include,scripts,simcc} "$work/repository"
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  export GIT_CONFIG_GLOBAL=/dev/null
  local git=(git -C "$work/repository" -c user.name=test -c user.email=test@example.com)
  succeeds "${git[@]}" init --initial-branch=main
  succeeds "${git[@]}" add .
  succeeds "${git[@]}" commit --message "The working tree"
  arguments+=("-DGPUKIT_URL=file://$work/repository")
}

prepare_find_package() {
  succeeds cmake -S "$root" -B "$work/gpukit" -DGPUKIT_BUILD_PROGRAMS=OFF
  succeeds cmake --build "$work/gpukit" --target package
  succeeds tar -xf "$work/gpukit/gpukit-$version.tar.gz" -C "$work"
  mv "$work/gpukit-$version" "$work/moved elsewhere"
  rm -r "$work/gpukit"
  arguments+=("-DCMAKE_PREFIX_PATH=$work/moved elsewhere")
}

rm -rf "$build"
"prepare_$project"
succeeds cmake -S "$root/examples/consumer/$project" -B "$build" "${arguments[@]}"
succeeds cmake --build "$build"
grep -q '^gpukit_simulator_FOUND.*TRUE' "$build/CMakeCache.txt" || skip "the simulator needs Boost.Context"
succeeds "$build/app-sim"
prints "gpukit $version, iluvatar: 50 122"
