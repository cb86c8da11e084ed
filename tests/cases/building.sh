#!/usr/bin/env bash
# Usage: building.sh BUILD_FOLDER
# Builds a case alone, and a group of cases of which the compiler rejects one.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
build=$1

# The manual's example is a real case, word for word.
sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$root/docs/cases.md" >"$work/example.cu"
succeeds diff "$work/example.cu" "$root/benchmarks/cases/memory/copy.cu"

succeeds cmake --build "$build" --target case-triad-sim
succeeds "$build/bin/case-triad-sim" run --vendor metax --out "$work/alone"
prints "GB/s"
succeeds cut -d, -f1-12 "$work"/alone/*.csv
prints triad
does_not_print pointer_chase

fails make -C "$root" CASE=triade BUILD="$work/unused"
prints "CASE is triade"
prints "triad"

# The sound case is measured, and the broken one is recorded with what the compiler said.
succeeds cmake --build "$build" --target with-broken-case
prints "the compiler rejects $build/tests/cases/memory/broken.cu"
does_not_print "rejects $root/benchmarks"
fails "$build/tests/bin/with-broken-case" run --out "$work/some"
succeeds cat "$work"/some/*.json
prints '"build_failure"'
prints undeclared_name
prints '"measured"'

# As in CI, where it has to stop the build.
fails cmake --build "$build" --target none_rejected_groups
prints undeclared_name
