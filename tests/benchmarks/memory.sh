#!/usr/bin/env bash
# Usage: memory.sh GPUKIT_BENCH_SIM
# The reduce and copy commands: every case passes its check on 32 and 64 lanes, and bad input is named.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
bench=$1

for vendor in nvidia iluvatar; do
  succeeds "$bench" reduce --vendor $vendor --size 16KiB
  prints "2^16 floats" && prints "relative_error float" && prints "sum float 128x32" && does_not_print WRONG
  succeeds "$bench" copy --vendor $vendor --size 16KiB
  prints "from +13, to +6" && prints "rows of 257 bytes" && prints "2-byte 256x32" && prints "per tensor" && does_not_print WRONG
done

succeeds "$bench" reduce --vendor metax --set sizes --largest 2^12 && prints "2^12" && does_not_print "2^14"
does_not_print "Whole arrays"
succeeds "$bench" copy --vendor amd_cdna --set quantized --size 16KiB && prints "bfloat16 to e4m3"
for block in 1x128 128x128 row tensor "128x1, transposed" "128x128, transposed"; do prints "per $block"; done
does_not_print WRONG && does_not_print "from +13"
succeeds "$bench" copy --set misaligned --size 16KiB --mode mixed --json && prints '"mode": "mixed"' && does_not_print '"stream"'
fails "$bench" reduce --set quantized && prints "unknown --set 'quantized'"
fails "$bench" reduce --largest 3 && prints "--largest is 3"
fails "$bench" copy --size 1KiB && prints "--size is 1KiB, but has to be 16KiB to 1TiB"
fails "$bench" copy --set rows && prints "unknown --set 'rows'"
