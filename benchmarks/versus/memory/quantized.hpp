// The quantizing copies that gpukit-bench copy times, and their check.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <gpukit/copy.hpp>
#include <string>

#include "versus/memory/copy_ground.hpp"

namespace bench::memory {

/// Over [-1, 1), the greatest magnitude in a block of 128 or more is nearly 1, and e4m3 has four significant bits.
struct is_quantized {
  template <class From, class Scaled>
  GPUKIT_DEVICE static bool holds(const From& from, const Scaled& to, std::int64_t row, std::int64_t column) {
    const auto wide = gpukit::detail::convert<float>(from(row, column));
    const float scale = to.scales(row / to.block.rows, column / to.block.columns);
    const bool is_near = fabsf(to.values(row, column) * scale - wide) <= fabsf(wide) / 16 + 1e-5F;
    return is_near && 448 * scale >= 0.5F && 448 * scale <= 1.001F;
  }
};

/// A square of bfloat16, and room for it in e4m3.
class quantize_ground {
 public:
  explicit quantize_ground(std::int64_t side)
      : side_(side), from_(side * side), values_(side * side), scales_(side * gpukit::detail::ceil_div(side, 128)) {
    fill_uniform(from_.data(), from_.size(), 1);
    poison(values_);
  }

  /// A side of 0 stands for the whole matrix. With one scale for the tensor, the input counts twice.
  template <class Vendor, gpukit::layout Layout>
  entry entry_for(const std::string& name, gpukit::scale_block block) {
    const int reads = block.rows == 0 && block.columns == 0 ? 2 : 1;
    block = {block.rows == 0 ? side_ : block.rows, block.columns == 0 ? side_ : block.columns};
    const auto from = gpukit::row_major(from_.data(), side_, side_);
    const auto scales = gpukit::col_major(scales_.data(), gpukit::detail::ceil_div(side_, block.rows),
                                          gpukit::detail::ceil_div(side_, block.columns));
    const auto to = gpukit::scaled(
        gpukit::matrix_view<gpukit::float8_e4m3, Layout>{values_.data(), side_, side_, side_}, scales, block);
    const auto check = check_of<is_quantized>(from, to, values_);
    poison(values_);
    return {fmt::format("{0}x{0}, {1}", side_, name),
            (2 * reads + 1) * from_.size() + 4 * scales.rows * scales.columns,
            {"gpukit", [=](gpukit::stream_ref stream) { gpukit::quantize<Vendor>(from, to, stream); }, check}};
  }

 private:
  std::int64_t side_;
  gpukit::device_buffer<gpukit::bfloat16> from_;
  gpukit::device_buffer<gpukit::float8_e4m3> values_;
  gpukit::device_buffer<float> scales_;
};

}  // namespace bench::memory
