#include "versus/gemm/case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "harness/numbers.hpp"
#include "harness/require.hpp"
#include "harness/words.hpp"

namespace bench::gemm {
namespace {

struct element_facts {
  const char* name;
  int size;
};

/// In the order of `element`.
constexpr std::array<element_facts, 8> elements{
    {{"half", 2}, {"bfloat16", 2}, {"float", 4}, {"tf32", 4}, {"double", 8}, {"int8", 1}, {"e4m3", 1}, {"e5m2", 1}}};

double product(std::int64_t left, std::int64_t right) { return static_cast<double>(left) * static_cast<double>(right); }

}  // namespace

const char* name_of(element type) { return elements.at(static_cast<std::size_t>(type)).name; }

element element_named(const std::string& name) {
  for (std::size_t index = 0; index < elements.size(); ++index) {
    if (name == elements.at(index).name) return static_cast<element>(index);
  }
  throw std::invalid_argument("there is no type called " + name);
}

const char* name_of(fusion epilogue) {
  return std::array{"none", "bias-gelu", "swiglu"}.at(static_cast<std::size_t>(epilogue));
}

const char* name_of(addend adds) { return std::array{"none", "in-place", "apart"}.at(static_cast<std::size_t>(adds)); }

const char* name_of(scaling scales) {
  return std::array{"none", "tensor", "row", "block"}.at(static_cast<std::size_t>(scales));
}

scale_shape gemm_case::a_scales() const {
  if (scales == scaling::block) return {1, 128, m, (k + 127) / 128, m};
  return scales == scaling::row ? scale_shape{1, k, m, 1, m} : scale_shape{m, k, 1, 1, 1};
}

/// cuBLASLt wants a multiple of four blocks along K.
scale_shape gemm_case::b_scales() const {
  if (scales == scaling::block) return {128, 128, (k + 127) / 128, (n + 127) / 128, (k + 511) / 512 * 4};
  return scales == scaling::row ? scale_shape{k, 1, 1, n, 1} : scale_shape{k, n, 1, 1, 1};
}

std::int64_t gemm_case::input_size() const { return elements.at(static_cast<std::size_t>(type)).size; }

double gemm_case::flops() const { return 2 * product(m, b_columns()) * product(k, batch); }

double gemm_case::bytes() const {
  return (product(m, k) + product(k, b_columns())) * product(batch, input_size()) +
         product(m, n) * product(batch, output_size()) * (adds == addend::apart ? 2 : 1);
}

double gemm_case::roofline_microseconds() const { return 4 + std::max(flops() / 700e6, bytes() / 2.8e6); }

std::string gemm_case::shape() const { return fmt::format("{}x{}x{}", m, n, k); }

std::string gemm_case::name() const {
  std::string text = batch == 1 ? shape() : fmt::format("{} of {}", batch, shape());
  if (layout != "rrr") text += " " + layout;
  if (type != element::half) text += std::string(" ") + name_of(type);
  if (scales != scaling::none) text += std::string(" per ") + name_of(scales);
  if (accumulates_fast) text += ", fast";
  if (has_float_output) text += " to float";
  if (adds != addend::none) text += adds == addend::apart ? " +C to D" : " +C";
  if (epilogue != fusion::none) text += std::string(" ") + name_of(epilogue);
  if (!kernel.empty()) text += " " + kernel;
  if (held > 0) text += fmt::format(", {} SMs held{}", held, tells_of_held ? " and left out" : "");
  return text;
}

gemm_case parse_shape(const std::string& text) {
  std::vector<std::string> sides(1);
  for (const char letter : text) {
    if (letter == 'x' || letter == 'X') {
      sides.emplace_back();
    } else {
      sides.back() += letter;
    }
  }
  require(sides.size() == 3, "--shape is {}, but has to be MxNxK, such as 4096x4096x1024", quote(text));
  const auto side = [&](int index) {
    return read_number(fmt::format("--shape is {}, whose {}", quote(text), "MNK"[index]), sides[index], {1});
  };
  return {side(0), side(1), side(2)};
}

}  // namespace bench::gemm
