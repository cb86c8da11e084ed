#!/usr/bin/env bash
# Usage: programs.sh COMPILER LIBRARY
# Builds the test and the manual's program as C99, and runs them with the library.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
compiler=$1 library=$2

run() {
  succeeds "$compiler" -I"$root/c/include" -x c -std=c99 -pedantic -Wall -Wextra -Werror "$1" -x none "$library" -o "$work/app"
  succeeds env LD_LIBRARY_PATH="${library%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$work/app"
}

run "$root/tests/c/interface_test.c"
echo "$output"

sed -n '/^```c$/,/^```$/{//!p}' "$root/docs/c.md" >"$work/manual.c"
run "$work/manual.c"
[[ $output == "$(sed -n 's|.*// prints: ||p' "$work/manual.c")" ]] || fail "the manual's program prints something else"

succeeds nm --dynamic --defined-only --just-symbols "$library"
[[ $(sort <<<"$output") == "$(grep -oP 'gpukit_\w+(?=\()' "$root/c/include/gpukit.h" | sort)" ]] ||
  fail "the library does not export exactly the header's functions"
