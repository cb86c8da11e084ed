// The copy of a scaled matrix, which multiplies it out.
#pragma once

#include <cstdint>
#include <gpukit/copy/lines.hpp>
#include <gpukit/matrix/scale_table.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// A source for write_lines, whose lines are the rows of `values`.
template <class From, layout Layout, class To, int Size>
struct scaled_source {
  static constexpr int size = Size;

  matrix_view<const From, Layout> values;
  scale_table<const float> scales;
  wide_divisor block_rows;
  wide_divisor block_columns;

  GPUKIT_DEVICE pack<To, Size> operator[](const line_slot& wanted) const {
    wide_division place = block_columns.divide(wanted.first + wanted.part.begin);
    const float* scale = scales.of_block(block_rows.divide(wanted.line).quotient, place.quotient, wanted.batch);
    const From* const first = values.data + values.offset(wanted.line, wanted.first, wanted.batch);
    pack<To, Size> results{};
    GPUKIT_UNROLL
    for (int index = 0; index < Size; ++index) {
      if (!wanted.part.has(index)) continue;
      if (place.remainder++ == block_columns.value()) {
        place.remainder = 1;
        scale += scales.columns.stride;
      }
      results.set(index, detail::convert<To>(static_cast<float>(first[values.offset(0, index)]) * *scale));
    }
    return results;
  }
};

}  // namespace GPUKIT_RUNTIME

template <class Vendor, class From, layout FromLayout, class To>
static void dequantize_rows(matrix_view<const From, FromLayout> values, scale_table<const float> scales,
                            matrix_view<To, layout::row_major> to, stream_ref stream) {
  const scaled_source<From, FromLayout, To, pack_size<Vendor, To>> source{
      values, scales, wide_divisor(smaller(scales.rows.block, to.rows)),
      wide_divisor(smaller(scales.columns.block, to.columns))};
  detail::write_lines<Vendor>(source, detail::lines_of<To>(to), stream);
}

/// The views have passed their checks, and are not empty.
template <class Vendor, class Scaled, class To, layout ToLayout>
static void dequantize_matrix(const Scaled& from, matrix_view<To, ToLayout> to, stream_ref stream) {
  if constexpr (ToLayout == layout::col_major) {
    detail::dequantize_matrix<Vendor>(gpukit::transposed(from), gpukit::transposed(to), stream);
  } else {
    detail::dequantize_rows<Vendor>(from.values, detail::table_of(from), to, stream);
  }
}

}  // namespace gpukit::detail
