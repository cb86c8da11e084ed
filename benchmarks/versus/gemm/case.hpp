// One GEMM to be measured. Its matrices are packed: a leading dimension is the length of a line.
#pragma once

#include <cstdint>
#include <string>

namespace bench::gemm {

/// Of A and B. C has the same type, except that int8 sums into int32, and whatever has scales into bfloat16. tf32 is
/// float with TF32 allowed. e5m2 is the type of A alone, as of a gradient, and B is then e4m3.
enum class element : std::uint8_t { half, bfloat16, fp32, tf32, fp64, int8, e4m3, e5m2 };

/// What has a scale: each operand, each row of A and column of B, or each 1x128 of A and 128x128 of B.
enum class scaling : std::uint8_t { none, tensor, row, block };

/// An operand's scales, which are column-major.
struct scale_shape {
  std::int64_t block_rows;
  std::int64_t block_columns;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t leading_dimension;

  [[nodiscard]] std::int64_t size() const { return leading_dimension * columns; }
  /// Of the scale of an operand's element.
  [[nodiscard]] std::int64_t offset(std::int64_t row, std::int64_t column) const {
    return column / block_columns * leading_dimension + row / block_rows;
  }
};

/// What is done to the product. With SwiGLU, B is a gate of N columns and then as many of up.
enum class fusion : std::uint8_t { none, bias_gelu, swiglu };

/// Whether beta is 1, and if so whether the results go to C or to a D of their own.
enum class addend : std::uint8_t { none, in_place, apart };

struct gemm_case {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  /// For A, B and C: r for row-major, c for column-major.
  std::string layout = "rrr";
  element type = element::half;
  std::int64_t batch = 1;
  fusion epilogue = fusion::none;
  /// As --kernel spells it. Empty leaves the choice to the planner.
  std::string kernel = {};
  /// Cases of one group get a summary of their own.
  std::string group = {};
  /// What real work has this shape.
  std::string origin = {};
  addend adds = addend::none;
  /// For inputs of half.
  bool has_float_output = false;
  scaling scales = scaling::none;
  bool accumulates_fast = false;
  /// SMs that another kernel keeps to itself meanwhile, and whether both sides are told to plan for the rest.
  int held = 0;
  bool tells_of_held = false;

  [[nodiscard]] scale_shape a_scales() const;
  [[nodiscard]] scale_shape b_scales() const;
  [[nodiscard]] std::int64_t b_columns() const { return epilogue == fusion::swiglu ? 2 * n : n; }
  [[nodiscard]] std::int64_t a_stride() const { return layout[0] == 'r' ? k : m; }
  [[nodiscard]] std::int64_t b_stride() const { return layout[1] == 'r' ? b_columns() : k; }
  [[nodiscard]] std::int64_t c_stride() const { return layout[2] == 'r' ? n : m; }
  [[nodiscard]] std::int64_t input_size() const;
  [[nodiscard]] std::int64_t output_size() const {
    if (scales != scaling::none) return 2;
    return type == element::int8 || has_float_output ? 4 : input_size();
  }
  [[nodiscard]] double flops() const;
  /// Of all its matrices together.
  [[nodiscard]] double bytes() const;
  /// At what a tuned library holds on an H100: 700 TFLOP/s, 2.8 TB/s, and 4 µs to start and end.
  [[nodiscard]] double roofline_microseconds() const;
  /// Whether every leading dimension is a multiple of 8 elements.
  [[nodiscard]] bool is_aligned() const { return a_stride() % 8 == 0 && b_stride() % 8 == 0 && c_stride() % 8 == 0; }

  /// "MxNxK".
  [[nodiscard]] std::string shape() const;
  /// The shape, and whatever differs from a plain row-major GEMM in half.
  [[nodiscard]] std::string name() const;
};

const char* name_of(element type);
element element_named(const std::string& name);
const char* name_of(fusion epilogue);
const char* name_of(addend adds);
const char* name_of(scaling scales);

/// Throws unless `text` is MxNxK with positive sides.
gemm_case parse_shape(const std::string& text);

}  // namespace bench::gemm
