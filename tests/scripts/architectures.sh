#!/usr/bin/env bash
# Which architectures are chosen for which card and toolkit, and the guard against slow wgmma.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

cat >"$work/choose.cmake" <<END
cmake_minimum_required(VERSION 3.22)
include($root/cmake/architectures.cmake)
gpukit_choose_architectures(chosen $work/bin/nvcc "\${ASKED}")
message("chose <\${chosen}>")
END
mock nvcc 'echo "Cuda compilation tools, release $TOOLKIT, V$TOOLKIT.1"'
mock nvidia-smi '[[ -n $CARDS ]] && printf "%s\n" $CARDS || { echo "NVIDIA-SMI 5.5 has failed"; exit 9; }'
# choose TOOLKIT CARDS [ARCH]
choose() { PATH=$work/bin:$PATH TOOLKIT=$1 CARDS=$2 cmake "-DASKED=${3:-}" -P "$work/choose.cmake"; }

succeeds choose 13.0 9.0 && prints "<90a>"
succeeds choose 11.8 9.0 && prints "<90>"
succeeds choose 12.9 "7.0 7.0 12.0" && prints "<70;120>"
succeeds choose 13.0 "" && prints "<90a>"
succeeds choose 11.1 "" && prints "<80>"
succeeds choose 12.9 9.0 70 && prints "<70>"
succeeds choose 13.0 9.0 sm_80,90a && prints "<80;90a>"

fails choose 13.0 7.0 && prints "CUDA 13.0 cannot build for sm_70. CUDA 12.9 can"
fails choose 13.0 9.0 61 && prints "CUDA 13.0 cannot build for sm_61. CUDA 12.9 can"
fails choose 12.4 12.0 && prints "CUDA 12.4 cannot build for sm_120. CUDA 12.8 can"
fails choose 11.8 "" 90a && prints "CUDA 12.0 can"
fails choose 12.9 5.2 && prints "sm_52 is too old"
fails choose 13.0 "" volta && prints "'volta' is no NVIDIA architecture"

guard=$root/scripts/refuse-slow-wgmma
succeeds "$guard" echo "ptxas info : Used 168 registers" && prints "168 registers"
fails "$guard" echo "ptxas info : (C7510) Potential Performance Loss" && prints "error: ptxas slowed a kernel down"
fails "$guard" false
