#!/usr/bin/env bash
# Usage: headers_alone.sh CXX [CUDA_INCLUDE_FOLDER]
# Each header compiles as the only one of a file: for the simulator, or on the real runtime if the folder is given.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
compile=("$1" -std=c++17 -Wall -Wextra -Werror -I"$root/include")
cd "$root/include"

if (($# > 1)); then
  compile+=(-isystem "$2")
  headers=(gpukit/*.hpp gpukit/runtime/{cuda,gpu_api}.hpp)
else
  # What the simulator itself includes from outside gpukit is parsed once, which makes this several times quicker.
  compile+=(-DGPUKIT_SIMULATE=nvidia)
  grep -hE '^#include <(boost/.*|[a-z_]*)>' gpukit/simulator/{scheduler,fiber,memory,order}.hpp >"$work/common.hpp"
  succeeds "${compile[@]}" "$work/common.hpp"
  compile+=(-include "$work/common.hpp")
  mapfile -t headers < <(find gpukit -name '*.hpp' | grep -Ev 'runtime/(cuda|hip|gpu_api)\.hpp')
fi

for header in "${headers[@]}"; do
  echo "#include <$header>" >"$work/alone.cpp"
  succeeds "${compile[@]}" -fsyntax-only "$work/alone.cpp"
done
echo "${#headers[@]} headers compile alone"
