#!/usr/bin/env bash
# The GEMM has no private way to the hardware: only tile/ calls the wrappers of TMA, mbarrier and wgmma.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
cd "$root"

wrappers='\b(tma_(load|store)\w*|\w*tensor_map|\w*mbarrier_\w+|wgmma_(fence|commit|wait)|fence_proxy_async|st_async) *[(<]|\bwgmma<'
wrappers+='|arch/hopper/(tma|tensor_map|mbarrier|wgmma)'

succeeds grep -rlE "$wrappers" include examples --include='*.hpp' --include='*.cu' --include='*.cpp'
prints include/gpukit/tile/hopper/ring.hpp
output=$(grep -vE '^include/gpukit/(arch|simulator|tile)/' <<<"$output") && fail "these files call a wrapper"

output=$(grep -nE 'detail::|<gpukit/[a-z]+/' examples/tile_gemm.cu examples/attention.*) && fail "an example goes behind the public names"
output=$(grep -rlE '<gpukit/(gemm|block)' include/gpukit/tile include/gpukit/timing) && fail "these files include a higher layer"
exit 0
