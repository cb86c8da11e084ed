#!/usr/bin/env bash
# Usage: program.sh GPUKIT_BENCH_SIM
# What every command of the benchmark program shares: options, exit status and the JSON file.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
bench=$1
cd "$work"

# json FILE KEY...: prints that value, and fails on a file that is not JSON.
json() {
  echo "file(READ $1 text)
        string(JSON value GET \"\${text}\" ${*:2})
        message(\"<\${value}>\")" >read.cmake
  cmake -P read.cmake
}

succeeds "$bench" info --vendor iluvatar --device 2 --json info.json
prints "these are no GPU timings"
prints "warp_size 64 64"
succeeds json info.json format_version && prints "<1>"
succeeds json info.json platform device && prints "<simulated iluvatar>"
succeeds json info.json platform device_index && prints "<2>"

"$bench" info --json >piped.json 2>/dev/null
succeeds json piped.json command && prints "<info>"

succeeds "$bench" gemm --vendor metax --shape 33x17x9 --json gemm.json
succeeds json gemm.json summary all_checks_passed && prints "<ON>"

fails "$bench" && prints "subcommand is required"
fails "$bench" info --vendor metal && prints "unknown --vendor 'metal'; did you mean 'metax'?"
succeeds "$bench" info --vendor AMD-CDNA && prints "simulated amd_cdna"
fails "$bench" info --device 010 && prints "--device is 10, but"
fails "$bench" info --device -1 && prints "--device is -1, but has to be 0 to"
fails "$bench" info --device 1.000 && prints "--device: '1.000' is ambiguous"
succeeds "$bench" copy --help && prints "--size SIZE=64KiB" && prints "--set {sizes,misaligned,pitched,transposed,quantized}"
fails "$bench" info --json no/such/folder.json && prints "cannot write" && does_not_print Device
fails "$bench" info --json . && prints "not a regular file"

# A run that fails leaves the older file as it was, and nothing beside it.
cp info.json before.json
fails "$bench" info --device 3 --json info.json && prints "--device is 3, but the devices are 0 to 2"
succeeds cmp before.json info.json
succeeds ls && does_not_print unfinished

# One that succeeds keeps the older file, unless that is empty or the same.
for _ in 1 2; do succeeds "$bench" info --device 1 --json info.json; done
succeeds cmp before.json earlier/1/info.json
succeeds json info.json platform device_index && prints "<1>"
touch empty.json
succeeds "$bench" info --json empty.json
[[ $(find earlier -type f) == earlier/1/info.json ]] || fail "expected one earlier file"
ln -s info.json link.json
succeeds "$bench" info --device 0 --json link.json
succeeds json earlier/2/info.json platform device_index && prints "<1>"
[[ -L link.json ]] || fail "the link was replaced"

mkdir -m 1777 shared
together 12 "$bench" gemm --shape {}x8x8 --json shared/gemm.json
[[ $(grep -rhoE '[0-9]+x8x8' shared | sort -nu) == "$(seq -f %gx8x8 12)" ]] || fail "a run's results are lost"
succeeds stat -c %a shared/earlier/1 && prints 1777
