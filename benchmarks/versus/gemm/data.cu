#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <gpukit/copy.hpp>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "harness/random.hpp"
#include "versus/gemm/data.hpp"

namespace bench::gemm {
namespace {

constexpr int error_block_size = 256;

/// Each thread leaves the largest error among its elements.
template <class T>
__global__ void find_errors(const T* found, const T* expected, std::int64_t count, float typical, float* errors) {
  using exact = std::conditional_t<std::is_integral_v<T>, std::int64_t, std::conditional_t<sizeof(T) == 8, T, float>>;
  const std::int64_t thread = std::int64_t{blockIdx.x} * error_block_size + threadIdx.x;
  float largest = 0;
  for (std::int64_t index = thread; index < count; index += std::int64_t{gridDim.x} * error_block_size) {
    const auto right = gpukit::detail::convert<exact>(expected[index]);
    const auto difference = static_cast<float>(gpukit::detail::convert<exact>(found[index]) - right);
    const float error = fabsf(difference) / (fabsf(static_cast<float>(right)) + typical);
    largest = error >= 0 ? fmaxf(largest, error) : INFINITY;
  }
  errors[thread] = largest;
}

std::int64_t count_sets(const gemm_case& problem) {
  const gpukit::device_properties& device = gpukit::current_device_properties();
  if (problem.bytes() > static_cast<double>(device.memory_bytes)) {
    throw std::invalid_argument(
        fmt::format("its matrices take {:.0f} bytes, and the device has {}", problem.bytes(), device.memory_bytes));
  }
  const double sets = 3 * static_cast<double>(device.last_cache_bytes) / problem.bytes() + 1;
  return static_cast<std::int64_t>(std::min(sets, 128.0));
}

/// Every set starts as aligned as an allocation does.
std::int64_t set_bytes(const gemm_case& problem, std::int64_t elements, std::int64_t element_size) {
  return gpukit::detail::round_up(problem.batch * elements * element_size, 256);
}

/// A product of two values from [-1, 1) has a standard deviation of a third.
float typical_sum(const gemm_case& problem) {
  const bool has_wide_values = problem.type == element::int8 && problem.scales != scaling::none;
  return std::sqrt(static_cast<float>(problem.k)) / 3 * (has_wide_values ? 128 * 128 : 1);
}

std::int64_t scales_in_set(const gemm_case& problem, const scale_shape& shape) {
  return problem.scales == scaling::none ? 0 : gpukit::detail::round_up(shape.size(), 64);
}

template <class T>
void fill(gpukit::device_buffer<std::byte>& memory, std::uint64_t seed, gpukit::stream_ref stream, float scale = 1) {
  const float bound = std::is_integral_v<T> ? 128 * scale : scale;
  fill_uniform(reinterpret_cast<T*>(memory.data()), memory.size() / std::int64_t{sizeof(T)}, seed, -bound, bound,
               stream);
}

}  // namespace

gemm_data::gemm_data(const gemm_case& problem, gpukit::stream_ref stream)
    : problem_(problem),
      stream_(stream),
      sets_(count_sets(problem)),
      a_(sets_ * set_bytes(problem, problem.m * problem.k, problem.input_size())),
      b_(sets_ * set_bytes(problem, problem.k * problem.b_columns(), problem.input_size())),
      c_(sets_ * set_bytes(problem, problem.m * problem.n, problem.output_size())),
      added_(problem.adds == addend::none ? 0 : c_.size()),
      expected_(c_.size() / sets_),
      bias_(problem.epilogue == fusion::bias_gelu ? problem.n : 0),
      a_scales_(sets_ * scales_in_set(problem, problem.a_scales())),
      b_scales_(sets_ * scales_in_set(problem, problem.b_scales())),
      errors_(std::int64_t{4} * gpukit::current_device_properties().multiprocessors * error_block_size) {
  with_types(problem, [&](auto types) {
    fill<typename decltype(types)::input>(a_, 1, stream);
    fill<typename decltype(types)::b_input>(b_, 2, stream);
    if (problem.adds != addend::none) fill<typename decltype(types)::output>(added_, 4, stream, typical_sum(problem));
  });
  if (problem.epilogue == fusion::bias_gelu) fill_uniform(bias_.data(), bias_.size(), 3, -1, 1, stream);
  if (problem.scales != scaling::none) {
    fill_uniform(a_scales_.data(), a_scales_.size(), 5, 0.5F, 1.5F, stream);
    fill_uniform(b_scales_.data(), b_scales_.size(), 6, 0.5F, 1.5F, stream);
  }
  if (problem.adds == addend::in_place) gpukit::copy(added_.data(), added_.size(), c_.data(), stream);
  reset_output();
}

operands gemm_data::for_call(std::int64_t call) {
  const auto in = [&](auto& all) { return all.data() + call % sets_ * (all.size() / sets_); };
  return {in(a_),        in(b_),       in(c_), bias_.data(), in(problem_.adds == addend::apart ? added_ : c_),
          in(a_scales_), in(b_scales_)};
}

operands gemm_data::for_reference() {
  if (problem_.adds != addend::none) gpukit::copy(added_.data(), expected_.size(), expected_.data(), stream_);
  return {a_.data(), b_.data(), expected_.data(), bias_.data(), expected_.data(), a_scales_.data(), b_scales_.data()};
}

double gemm_data::take_error() {
  const float typical = std::pow(typical_sum(problem_), problem_.epilogue == fusion::swiglu ? 2.0F : 1.0F);
  with_types(problem_, [&](auto types) {
    using output = typename decltype(types)::output;
    gpukit::launch(find_errors<output>, {errors_.size() / error_block_size, error_block_size, 0, stream_},
                   reinterpret_cast<const output*>(c_.data()), reinterpret_cast<const output*>(expected_.data()),
                   problem_.batch * problem_.m * problem_.n, typical, errors_.data());
  });
  reset_output();
  const std::vector<float> errors = errors_.to_vector(stream_);
  return *std::max_element(errors.begin(), errors.end());
}

double gemm_data::tolerance() const {
  // The reference is rounded too, and cuBLAS may round each part of a split K to the output's type.
  const double depth = std::sqrt(static_cast<double>(problem_.k));
  switch (problem_.type) {
    case element::half:
    case element::tf32: return 0x1p-7;
    case element::bfloat16: return 0x1p-5;
    case element::fp32: return 0x1p-20 * depth;
    case element::fp64: return 0x1p-49 * depth;
    case element::int8: return problem_.scales == scaling::none ? 0 : 0x1p-5;
    case element::e4m3:
    case element::e5m2: return problem_.accumulates_fast ? 0x1p-3 : 0x1p-5;
  }
  return 0;
}

void gemm_data::reset_output() {
  if (problem_.adds == addend::in_place) return gpukit::copy(added_.data(), expected_.size(), c_.data(), stream_);
  gpukit::detail::check(gpukit::detail::api::set_bytes(c_.data(), 0xff, expected_.size_bytes(), stream_.get()),
                        "poisoning C");
}

}  // namespace bench::gemm
