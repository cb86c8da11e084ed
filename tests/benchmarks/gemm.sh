#!/usr/bin/env bash
# Usage: gemm.sh GPUKIT_BENCH_SIM
# The gemm, plans and timing commands: every kind of case passes its check, the seeded set is stable, and bad input is
# named.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
bench=$1

for layout in rrr rcr crr ccr rrc rcc crc ccc; do
  succeeds "$bench" gemm --shape 33x20x17 --batch 2 --layout $layout --plans 2
  prints "2 of 33x20x17" && prints "no GPU timings"
done
succeeds "$bench" gemm --set types && prints "rcr int8" && does_not_print skipped
succeeds "$bench" gemm --set types --vendor iluvatar && prints "iluvatar has no double"
succeeds "$bench" gemm --shape 8x8x8 --mode single sustained --kernel fma && prints "tiled fma"
succeeds "$bench" gemm --shape 72x40x136 --arch 90 --kernel hopper && prints "simulated nvidia Hopper" && prints "hopper wgmma"
for more in "--add in-place" "--add apart --float-output" "--add in-place --type int8" "--epilogue swiglu"; do
  # shellcheck disable=SC2086
  succeeds "$bench" gemm --shape 72x40x136 --batch 2 --arch 90 --plans 2 $more && does_not_print WRONG
done
succeeds "$bench" gemm --set beta --list && prints "8192x8192x512 crr to float +C" && prints "weight gradient"
succeeds "$bench" gemm --set swiglu --list && prints "rcr swiglu"
succeeds "$bench" gemm --set weights --list --held 16 && prints "1024x1280x8192 rcr, 16 SMs held" && prints drawn
fails "$bench" gemm --held 2 && prints "--held needs a GPU"
fails "$bench" gemm --leave-out-held && prints "needs --held"
fails "$bench" gemm --epilogue swiglu --add apart && prints "without --float-output and --add"
fails "$bench" gemm --float-output --layout rrr && prints "a float C only as crr"
for scales in tensor row block; do
  succeeds "$bench" gemm --shape 72x136x144 --arch 90 --kernel hopper --type e4m3 --scales $scales
  prints "rcr e4m3 per $scales" && prints "hopper wgmma" && does_not_print WRONG
done
succeeds "$bench" gemm --shape 33x20x17 --type e4m3 --fast-accumulation --json "$work/fp8.json" && prints "per tensor, fast"
succeeds cat "$work/fp8.json" && prints '"scales": "tensor"' && prints '"fast_accumulation": true'
succeeds "$bench" gemm --set fp8 --list && prints "16x4096x14336 rcr e4m3 per tensor"
[[ $(grep -c e4m3 <<<"$output") == 45 ]] || fail "expected 9 fixed shapes, 24 of weights and 12 drawn ones"
succeeds "$bench" gemm --set fp8 --type int8 --scales row --list && prints "8192x8192x8192 rcr int8 per row"
fails "$bench" gemm --scales row && prints "--scales is for --type e4m3, e5m2 or int8"
fails "$bench" gemm --type e4m3 --scales column && prints "unknown --scales 'column'"
fails "$bench" gemm --type e4m3 --layout rrr && prints "e4m3 only as rcr"
for type in e5m2 int8; do
  fails "$bench" gemm --type $type --scales block && prints "built for e4m3 only"
  fails "$bench" gemm --type $type --scales row && prints "has scales only for e4m3"
done
for more in "" "--type int8 --scales row" "--type e4m3 --scales block"; do
  # shellcheck disable=SC2086
  fails "$bench" gemm --fast-accumulation $more && prints "is for FP8 with --scales tensor or row"
done
fails "$bench" gemm --type e4m3 --batch 2 && prints "without --batch and --add"
fails "$bench" gemm --type e4m3 --add in-place && prints "without --batch and --add"
fails "$bench" gemm --type e4m3 --vendor metax && prints "only for nvidia"
fails "$bench" gemm --set types --scales row && prints "chooses its own"
fails "$bench" gemm --arch 90 --vendor metax && prints "--vendor is metax"
fails "$bench" gemm --arch 70 && prints "unknown --arch '70'"

succeeds "$bench" gemm --set mixed --list
for third in "under 20 us" "20 to 200 us" "over 200 us"; do
  [[ $(grep -c "$third" <<<"$output") == 34 ]] || fail "expected 34 cases $third"
done
# Figures for a seed compare only while the seed gives the same shapes.
prints "4x1024x4096 rcr" && prints "4096x50304x768 ccc"
succeeds "$bench" gemm --set mixed --seed 2 --list && does_not_print "4096x50304x768 ccc"

for shape in 8x8 8x8x 8x8x8x8 0x8x8 8x8x2147483648 8x-8x8; do
  fails "$bench" gemm --shape $shape && prints "--shape is '$shape'"
done
succeeds "$bench" gemm --list --shape 8X8X8,2^10x1Kix010 && prints "8x8x8 1024x1024x10"
fails "$bench" gemm --shape 4096x4096x4096 && prints "too large"
fails "$bench" gemm --shape 8x8x8 --set mixed && prints "not both"
fails "$bench" gemm --type int8 --layout rrr && prints "int8 only as rcr"
fails "$bench" gemm --type float --epilogue bias-gelu && prints "half only"
fails "$bench" gemm --kernel hopper && prints "hopper kernel cannot run it"
fails "$bench" gemm --type double --vendor iluvatar && prints "has no double"
fails "$bench" gemm --batch 0 && prints "--batch is 0"

succeeds "$bench" plans --shapes 3 --cheapest 1 --others 1 --output "$work/plans.csv" && prints "Wrote 3 of 3 shapes"
succeeds cat "$work/plans.csv" && prints plan_2 && does_not_print plan_3
succeeds "$bench" plans --shapes 21 --only gradient --list && prints "small weight gradient" && does_not_print square
fails "$bench" plans --only nothing --list && prints "no drawn shape"
fails "$bench" plans --output "$work/missing/plans.csv" && prints "cannot write" && does_not_print regret
fails "$bench" plans --longest-side 2^20 --output "$work/large.csv" && prints "too large to check"
[[ ! -e $work/large.csv ]] || fail "a run that fails should write no file"
# The fit must not see the shapes that judge it.
shapes_of() { "$bench" "$@" --list | grep -oE '^[0-9]+x[0-9]+x[0-9]+' | sort -u; }
shapes_of plans --shapes 20000 --longest-side 2^20 >"$work/drawn"
for set in standard mixed unaligned; do fails grep -Fxf "$work/drawn" <(shapes_of gemm --set $set); done

succeeds "$bench" timing && prints "not judged"
succeeds "$bench" timing --set same,slower --trials 1 && prints "of 1." && does_not_print "each mode"
