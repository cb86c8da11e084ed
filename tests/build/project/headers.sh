#!/usr/bin/env bash
# Usage: headers.sh CXX [NVCC CUDA_INCLUDE_FOLDER [NVRTC_LIBRARY]]
# The headers compile among a real project's macros, names and flags: for the simulator, or with nvcc if it is given.
# shellcheck source=../../support/expect.sh
source "$(dirname "$0")/../../support/expect.sh"
cd "$(dirname "$0")"

warnings=(-Wall -Wextra -Wshadow -Wconversion -Wsign-conversion -Wdouble-promotion -Wfloat-equal -Wcast-align -Wcast-qual
  -Wnon-virtual-dtor -Woverloaded-virtual -Wnull-dereference -Wformat=2 -Wimplicit-fallthrough -Wswitch-default -Wextra-semi)

# A function of each name that the library calls, in the user's namespace. Merely considering one is an error.
{
  echo 'namespace user { template <int, class...> struct trap { static_assert(sizeof(trap*) == 0, "found by ADL"); };'
  cat "$root"/include/gpukit/{.,*,*/*}/*.hpp | sed 's|//.*||' |
    grep -oP '^[a-zA-Z\[][^=(]*[ *&]\K[a-z][a-z0-9_]*(?=\()' | sort -u | grep -vxE 'operator|alignas|decltype|sizeof|void|bool|min|max' |
    while read -r name; do
      for given in '' 'class,' 'class, class,' 'auto, auto...,' 'class, auto, auto...,'; do
        echo "template <$given class... T> typename trap<__LINE__, T...>::type $name(T&&...);"
      done
    done
  echo '}'
} >"$work/traps.hpp"
grep -q is_aligned "$work/traps.hpp" || fail "the library's functions were not found"

cat >"$work/project.cu" <<END
#include "$PWD/other_macros.hpp"
#include <gpukit/gpukit.hpp>
#include "$work/traps.hpp"
#include "$PWD/on_host.cu"
static_assert(max(9, min(3, 4)) == 9, "the macros are as they were");
#if !defined(min) || !defined(max) || !defined(slots)
#error "a macro is gone"
#endif
END

if (($# == 1)); then
  cxx=("$1" -std=c++17 -I"$root/include" -DGPUKIT_SIMULATE=nvidia -DGPUKIT_SIMULATE_ARCH=90 -fsyntax-only -x c++)
  succeeds "${cxx[@]}" "${warnings[@]}" -Wpedantic -Wundef -Wold-style-cast -Wzero-as-null-pointer-constant \
    -Wmissing-declarations -Werror "$work/project.cu"
  succeeds "${cxx[@]}" -fno-exceptions in_kernel.cu
  exit
fi

nvcc=("$2" -std=c++17 -I"$root/include" -Werror=all-warnings -o "$work/unused")
[[ $("$2" --help) != *fdevice-syntax-only* ]] || nvcc+=(-fdevice-syntax-only)  # every warning comes from the front end
succeeds "${nvcc[@]}" -gencode=arch=compute_90a,code=compute_90a -c "${warnings[@]/#/-Xcompiler=}" -Xcompiler=-Werror "$work/project.cu"
succeeds "${nvcc[@]}" -arch=compute_80 -c -Xcompiler=-fno-exceptions in_kernel.cu

[[ -n ${4:-} ]] || skip "the rest needs NVRTC"
succeeds "$1" -isystem "$3" nvrtc.cpp "$4" -Wl,-rpath,"$(dirname "$4")" -o "$work/nvrtc"
LD_LIBRARY_PATH=$(dirname "$4") succeeds "$work/nvrtc" in_kernel.cu -std=c++17 -arch=compute_80 -I"$root/include" -I"$3"
does_not_print warning
