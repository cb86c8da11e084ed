#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/element/float8.hpp>
#include <gpukit/runtime.hpp>

#include "versus/gemm/case.hpp"

namespace bench::gemm {

/// Device memory for one call. The matrices of a batch lie end to end.
struct operands {
  const void* a;
  const void* b;
  void* c;
  /// One half for each column of C.
  const void* bias;
  /// What is added to the product if beta is 1. It may be `c`.
  const void* added;
  const float* a_scales = nullptr;
  const float* b_scales = nullptr;
};

/// A case's matrices, in as many sets as it takes for calls that rotate over them to miss L2.
class gemm_data {
 public:
  /// Inputs are uniform over [-1, 1), or over all of int8, and scales over [0.5, 1.5). The first set's C is as
  /// reset_output leaves it.
  gemm_data(const gemm_case& problem, gpukit::stream_ref stream);

  [[nodiscard]] const gemm_case& problem() const { return problem_; }
  [[nodiscard]] gpukit::stream_ref stream() const { return stream_; }
  [[nodiscard]] operands for_call(std::int64_t call);
  /// The first set's inputs, with the place for the right answer as C, which holds what is to be added.
  [[nodiscard]] operands for_reference();

  /// The largest error of an element of the first set's C, over the size of that element plus that of a typical one.
  /// Infinite if one is NaN. Resets C, for the next contender.
  double take_error();
  /// What rounding can explain.
  [[nodiscard]] double tolerance() const;
  /// Poisons the first set's C, or gives it its first values again if calls add to it.
  void reset_output();

 private:
  gemm_case problem_;
  gpukit::stream_ref stream_;
  std::int64_t sets_;
  gpukit::device_buffer<std::byte> a_;
  gpukit::device_buffer<std::byte> b_;
  gpukit::device_buffer<std::byte> c_;
  gpukit::device_buffer<std::byte> added_;
  gpukit::device_buffer<std::byte> expected_;
  gpukit::device_buffer<gpukit::half> bias_;
  gpukit::device_buffer<float> a_scales_;
  gpukit::device_buffer<float> b_scales_;
  gpukit::device_buffer<float> errors_;
};

/// The SMs that both sides are to plan for.
inline int planned_multiprocessors(const gemm_case& problem) {
  return gpukit::current_device_properties().multiprocessors - (problem.tells_of_held ? problem.held : 0);
}

template <class Input, class Output, class BInput = Input>
struct element_types {
  using input = Input;
  using b_input = BInput;
  using output = Output;
};

/// Calls `body(element_types<Input, Output>{})`.
template <class Body>
void with_types(const gemm_case& problem, const Body& body) {
  if (problem.has_float_output) return body(element_types<gpukit::half, float>{});
  switch (problem.type) {
    case element::half: return body(element_types<gpukit::half, gpukit::half>{});
    case element::bfloat16: return body(element_types<gpukit::bfloat16, gpukit::bfloat16>{});
    case element::fp32:
    case element::tf32: return body(element_types<float, float>{});
    case element::int8:
      if (problem.scales != scaling::none) return body(element_types<std::int8_t, gpukit::bfloat16>{});
      return body(element_types<std::int8_t, std::int32_t>{});
    case element::e4m3: return body(element_types<gpukit::float8_e4m3, gpukit::bfloat16>{});
    case element::e5m2: return body(element_types<gpukit::float8_e5m2, gpukit::bfloat16, gpukit::float8_e4m3>{});
    case element::fp64:
      if constexpr (gpukit::vendor::native::has_fp64) body(element_types<double, double>{});
  }
}

}  // namespace bench::gemm
