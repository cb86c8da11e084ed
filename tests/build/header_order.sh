#!/usr/bin/env bash
# Usage: header_order.sh CXX
# The front doors can be included in any order. gpukit.hpp has one order, so a name that two families both declare would
# show in only one of them.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

# compiles HEADER...
compiles() {
  printf '#include <gpukit/%s.hpp>\n' "$@" >"$work/user.cpp"
  succeeds "$cxx" -std=c++17 -Wall -Wextra -Werror -I"$root/include" -DGPUKIT_SIMULATE=nvidia -DGPUKIT_SIMULATE_ARCH=90 \
    -fsyntax-only "$work/user.cpp"
}

cxx=$1
compiles reduce measure tile copy gemm
compiles gemm tile measure reduce
