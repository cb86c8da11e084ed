#!/usr/bin/env bash
# With no toolkit and no packages the build names what it lacks, and its tests show as skipped.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

succeeds cmake -S "$root" -B "$work" -DGPUKIT_PLATFORM=none -DGPUKIT_BOOST_CONTEXT=OFF
prints "Boost.Context (libboost-context-dev) is missing"

succeeds cmake "$work" -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,CLI11,nlohmann_json,Catch2}=ON
for package in libfmt-dev libcli11-dev nlohmann-json3-dev catch2; do prints "($package) is missing"; done
succeeds cmake --build "$work"
succeeds ctest --test-dir "$work" -R 'example-saxpy|c\+\+-tests'
prints "example-saxpy-gpu (Skipped)"
prints "example-saxpy-sim (Skipped)"
prints "c++-tests (Skipped)"
prints "no GPU toolkit was found"

fails "$root/scripts/run" "$work"
prints "These are no GPU timings"
prints "gpukit-bench-sim cannot be built"
