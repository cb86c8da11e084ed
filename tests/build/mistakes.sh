#!/usr/bin/env bash
# Usage: mistakes.sh CXX [NVCC CUDA_INCLUDE_FOLDER]
# A mistake that types can show gives exactly one error, in plain words.
# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

headers=() programs=() messages=()

# program HEADER DECLARATIONS
program() { headers+=("$1") programs+=("$2"); }
call() { program "$1" "void call() { $2; }"; }
kernel() { program "$1" "__global__ void kernel() { $2; }"; }
tiles() {
  program tile.hpp "using shape = tile::block_shape<tile::$1, 64>;
template <int Columns> using sums = tile::registers<shape, float, Columns>;
template <int Rows, int Columns, layout Layout = layout::row_major> using in = tile::shared<shape, Rows, Columns, Layout>;
void use(tile::accumulator<shape, 64>& c) { $2; }"
}
one_error() { messages+=("$1"); }

# check COMPILER...: compiles the programs so far as one file, because the headers take most of the time.
# If each program is named in an error, and there are as many errors as programs, each has exactly one.
check() {
  printf '#include <gpukit/%s>\n' "${headers[@]}" matrix.hpp >"$work/mistakes.cu"
  cat >>"$work/mistakes.cu" <<END
using namespace gpukit;
template <class T> auto matrix() { return row_major<T>(nullptr, 8, 8); }
template <class T, class Scale = float> auto with_scales() { return scaled(matrix<T>(), matrix<Scale>()); }
template <class T> T* const array = nullptr;
template <class View> auto in_groups(View view) { return grouped(view, array<int>, 2); }
END
  local n wanted message errors
  for n in "${!programs[@]}"; do
    printf '#line 1 "mistake_%d.cu"\nnamespace mistake_%d { %s }\n' "$n" "$n" "${programs[n]}" >>"$work/mistakes.cu"
  done
  fails "$@" -std=c++17 -I"$root/include" "$work/mistakes.cu"
  for n in "${!programs[@]}"; do has_printed "mistake_$n.cu" || fail "expected an error for ${programs[n]}"; done
  errors=$(grep 'error: ' <<<"$output")
  [[ $(wc -l <<<"$errors") == "${#programs[@]}" ]] || fail "expected exactly one error for each of ${#programs[@]} programs"
  ! grep -qv "static assertion failed" <<<"$errors" || fail "an error is no static assertion"
  while read -r wanted message; do
    (($(grep -cF "$message" <<<"$errors") >= wanted)) || fail "expected $wanted times: $message"
  done < <(printf '%s\n' "${messages[@]}" | sort | uniq -c)
  headers=() programs=() messages=()
}

if (($# == 1)); then
  compiler=("$1" -fsyntax-only -x c++)
  call gemm.hpp 'gemm(matrix<double>(), matrix<double>(), matrix<double>())' && one_error "no fp64"
  call gemm.hpp 'gemm(matrix<half>(), matrix<float>(), matrix<float>())' && one_error "unsupported types"
  call gemm.hpp 'gemm(matrix<float>(), matrix<float>(), matrix<half>())' && one_error "unsupported types"
  call gemm.hpp 'gemm(matrix<int>(), matrix<int>(), matrix<int>())' && one_error "unsupported types"
  call gemm.hpp 'gemm(matrix<float>(), matrix<float>(), matrix<const float>())' && one_error "const"
  call gemm.hpp 'gemm(1, matrix<half>(), matrix<half>(), 1, matrix<float>(), matrix<half>())' && one_error "the same element type"
  call gemm.hpp 'gated(matrix<half>(), transposed(matrix<half>()))' && one_error "the same layout"
  call gemm.hpp 'gemm(matrix<float8_e4m3>(), matrix<std::int8_t>(), matrix<float>())' && one_error "unsupported types"
  call gemm.hpp 'gemm(matrix<float8_e4m3>(), matrix<float8_e5m2>(), matrix<float8_e4m3>())' && one_error "unsupported types"
  call gemm.hpp 'gemm(with_scales<std::int8_t>(), matrix<std::int8_t>(), matrix<int>())' && one_error "unsupported types"
  call gemm.hpp 'gemm(matrix<std::int8_t>(), matrix<std::int8_t>(), matrix<float>())' && one_error "unsupported types"
  call gemm.hpp 'gated(with_scales<float8_e4m3>(), matrix<float8_e4m3>())' && one_error "scales of the same kind"
  call matrix.hpp 'with_scales<half>()' && one_error "the values are float8_e4m3, float8_e5m2 or std::int8_t"
  call matrix.hpp 'with_scales<float8_e4m3, half>()' && one_error "the scales are floats"
  call matrix.hpp 'batched(with_scales<float8_e4m3>(), 2, 64)' && one_error "scaled(batched(values"
  call gemm.hpp 'gemm(matrix<float>(), in_groups(matrix<float>()), matrix<float>())' && one_error "groups lie along M"
  call gemm.hpp 'gated(in_groups(matrix<half>()), in_groups(matrix<half>()))' && one_error "cannot be grouped or gathered"
  call matrix.hpp 'in_groups(in_groups(matrix<half>()))' && one_error "has groups already"
  call matrix.hpp 'gathered(in_groups(matrix<half>()), array<int>, 2)' && one_error "before they are grouped"
  call matrix.hpp 'batched(in_groups(matrix<half>()), 2, 64)' && one_error "take the place of a batch"
  call matrix.hpp 'scaled(gathered(matrix<float8_e4m3>(), array<int>, 2), matrix<float>())' && one_error "gathered(scaled("
  call copy.hpp 'quantize(matrix<int>(), with_scales<float8_e4m3>())' && one_error "half, bfloat16 or float"
  call copy.hpp 'quantize(matrix<half>(), with_scales<const float8_e4m3>())' && one_error "neither may be const"
  call copy.hpp 'quantize(matrix<half>(), with_scales<float8_e4m3, const float>())' && one_error "neither may be const"
  call copy.hpp 'copy(with_scales<float8_e4m3>(), matrix<const float>())' && one_error "must not be const"
  call copy.hpp 'copy(with_scales<float8_e4m3>(), matrix<double>())' && one_error "no fp64"
  call reduce.hpp 'sum(array<double>, 8, array<double>)' && one_error "fp64"
  call copy.hpp 'copy(array<float>, 8, array<double>)' && one_error "no fp64"
  kernel block/gemm_tile.hpp 'block::gemm_tile<vendor::metax, float, 256, 256, 16, 2048> tile' && one_error "limit"
  for inputs in 'matrix<float>(), matrix<float>()' 'matrix<float8_e4m3>(), matrix<half>()'; do
    kernel block/gemm_tile.hpp "using tile = block::gemm_tile<vendor::iluvatar, half, 64, 64, 16, 256>;
tile::pipeline<> memory; tile().multiply_add($inputs, memory)" && one_error "or both are FP8"
  done
  check "${compiler[@]}" -DGPUKIT_SIMULATE=iluvatar

  for backend in 'hopper_backend<half>' 'warp_backend<vendor::metax, half>'; do
    tiles "$backend" 'c.multiply_add(in<64, 64>{}, in<32, 64>{})' && one_error "a column for each row of B"
    tiles "$backend" 'c.multiply_add(in<64, 64>{}, in<64, 24>{})' && one_error "whole atoms"
  done
  tiles 'hopper_backend<half>' 'c.multiply_add(in<64, 32>{}, in<32, 64>{})' && one_error "a multiple of 128 bytes deep"
  tiles 'hopper_backend<half>' 'c.multiply_add(c.wait(), in<64, 64>{})' && one_error "as_a"
  tiles 'hopper_backend<float>' 'c.multiply_add(in<64, 64>{}, in<64, 64>{})' && one_error "column-major B"
  tiles 'hopper_backend<float8_e4m3>' 'c.multiply_add(in<64, 128>{}, in<128, 64>{})' && one_error "column-major B"
  program tile.hpp 'tile::hopper_backend<float8_e4m3, half> backend;' && one_error "does not take this type"
  tiles 'hopper_backend<half>' 'c.wait() + sums<32>()' && one_error "differ in shape"
  tiles 'hopper_backend<half>' 'sums<40>()' && one_error "whole atoms"
  tiles 'hopper_backend<half>' 'tile::block_shape<shape::backend, 96>()' && one_error "64, 128 or 192 rows"
  tiles 'hopper_backend<half>' 'tile::store(matrix<const float>(), {}, c.wait())' && one_error "const"
  tiles 'hopper_backend<half>' 'tile::global<shape, 64, 64> a(matrix<float>())' && one_error "input type"
  check "${compiler[@]}" -DGPUKIT_SIMULATE=nvidia -DGPUKIT_SIMULATE_ARCH=90
  exit
fi

# These end in the same few assertions, each of which fails only once in a file.
compiler=("$1" -fsyntax-only -isystem "$3" -x c++)
call gemm.hpp 'gemm(matrix<half>(), matrix<half>(), matrix<half>())' && one_error "with a GPU compiler" && check "${compiler[@]}"
call reduce.hpp 'sum(array<float>, 8, array<float>)' && one_error "with a GPU compiler" && check "${compiler[@]}"
call copy.hpp 'copy(array<float>, 8, array<float>)' && one_error "with a GPU compiler" && check "${compiler[@]}"
call copy.hpp 'quantize(matrix<half>(), with_scales<float8_e4m3>())' && one_error "with a GPU compiler" && check "${compiler[@]}"

compiler=("$2" -arch=compute_80 -ptx -o "$work/mistake.ptx")
call gemm.hpp 'gemm(matrix<half>(), matrix<bfloat16>(), matrix<half>())' && one_error "unsupported types" && check "${compiler[@]}"
call gemm.hpp 'gemm<vendor::amd_cdna>(matrix<half>(), matrix<half>(), matrix<half>())' && one_error "warp size" && check "${compiler[@]}"
call reduce.hpp 'sum<vendor::iluvatar>(array<float>, 8, array<float>)' && one_error "warp size" && check "${compiler[@]}"
kernel block/reduce.hpp 'block::reduce<vendor::metax>(1)' && one_error "warp size" && check "${compiler[@]}"
kernel block/gemm_tile.hpp 'block::gemm_tile<vendor::metax, float, 64, 64, 16, 256> tile' && one_error "warp size" && check "${compiler[@]}"
