#!/usr/bin/env bash
# Usage: subproject.sh [NVCC]
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

succeeds cmake -S "$root/tests/build/parent" -B "$work/parent"
does_not_print gpukit:
succeeds ctest --test-dir "$work/parent" -N && prints "Total Tests: 0"

configure() { cmake -S "$root/examples/consumer" -B "$work/consumer" "$@"; }
if (($# > 0)); then
  succeeds configure -DCMAKE_CUDA_COMPILER="$1" -DCMAKE_CUDA_ARCHITECTURES=90a
  does_not_print "lacks 90a"
  succeeds configure -DCMAKE_CUDA_ARCHITECTURES=80
  [[ $(grep -c "lacks 90a, so on an H100" <<<"$output") == 1 ]] || fail "expected one line about 90a"
else
  succeeds configure -DCMAKE_CUDA_COMPILER=NOTFOUND
fi
succeeds cmake --build "$work/consumer"
succeeds "$work/consumer/app-sim" && prints "iluvatar: 50 122"
