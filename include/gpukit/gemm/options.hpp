#pragma once

#include <climits>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/runtime/options.hpp>
#include <optional>
#include <type_traits>

namespace gpukit {
namespace detail {

/// The options that keep their type when the epilogue changes.
struct gemm_settings {
  std::optional<gemm_plan> plan;
  bool allows_tf32 = false;
  bool accumulates_fast = false;
  int max_multiprocessors = INT_MAX;
};

}  // namespace detail

inline namespace GPUKIT_RUNTIME {

/// The last argument of gemm. Each setter returns a changed copy:
/// `gemm_options(stream).epilogue(f).plan(p).scratch(span)`.
template <class Epilogue>
class basic_gemm_options : public detail::scratch_options<basic_gemm_options<Epilogue>> {
  using base = detail::scratch_options<basic_gemm_options>;

 public:
  using base::base;

  /// C = convert(function(alpha·A·B + beta·C, position)). It replaces an earlier one; op::chain joins several.
  template <class Function>
  [[nodiscard]] basic_gemm_options<Function> epilogue(Function function) const {
    const basic_gemm_options<Function> changed(this->stream(), function, settings_);
    return this->scratch() ? changed.scratch(*this->scratch()) : changed;
  }

  /// Runs this plan instead of the planner's.
  [[nodiscard]] basic_gemm_options plan(const gemm_plan& forced) const {
    basic_gemm_options changed = *this;
    changed.settings_.plan = forced;
    return changed;
  }

  /// Lets float inputs be rounded to TF32's 10 bits of mantissa, for the matrix units.
  [[nodiscard]] basic_gemm_options allow_tf32(bool allowed = true) const {
    basic_gemm_options changed = *this;
    changed.settings_.allows_tf32 = allowed;
    return changed;
  }

  /// Lets Hopper's tensor cores sum all of K for FP8, in about 14 bits. Scales for blocks need each step's sums anyway.
  [[nodiscard]] basic_gemm_options fast_accumulation(bool allowed = true) const {
    basic_gemm_options changed = *this;
    changed.settings_.accumulates_fast = allowed;
    return changed;
  }

  /// Plans for this many SMs, and leaves the others to kernels that run beside the call.
  [[nodiscard]] basic_gemm_options max_multiprocessors(int count) const {
    detail::require(count >= 1, "gemm_options", "max_multiprocessors is ", count, ", but a call needs at least 1");
    basic_gemm_options changed = *this;
    changed.settings_.max_multiprocessors = count;
    return changed;
  }

  [[nodiscard]] const Epilogue& epilogue() const { return epilogue_; }
  [[nodiscard]] const std::optional<gemm_plan>& plan() const { return settings_.plan; }
  [[nodiscard]] bool allows_tf32() const { return settings_.allows_tf32; }
  [[nodiscard]] bool accumulates_fast() const { return settings_.accumulates_fast; }
  [[nodiscard]] int max_multiprocessors() const { return settings_.max_multiprocessors; }

 private:
  template <class>
  friend class basic_gemm_options;

  basic_gemm_options(stream_ref stream, const Epilogue& epilogue, const detail::gemm_settings& settings)
      : base(stream), epilogue_(epilogue), settings_(settings) {}

  Epilogue epilogue_;
  detail::gemm_settings settings_;
};

using gemm_options = basic_gemm_options<op::unchanged>;

}  // namespace GPUKIT_RUNTIME

namespace detail {
inline namespace GPUKIT_RUNTIME {

// The epilogue's type has to be deduced, so gemm converts whatever names a stream by hand.

template <class Epilogue>
const basic_gemm_options<Epilogue>& as_gemm_options(const basic_gemm_options<Epilogue>& options) {
  return options;  // NOLINT(bugprone-return-const-ref-from-parameter): the argument of gemm outlives the call
}

template <class Stream>
gemm_options as_gemm_options(const Stream& stream) {
  if constexpr (std::is_integral_v<Stream>) {
    require(stream == 0, "gemm", "the stream is the integer ", stream, "; only 0 names a stream");
    return {};
  } else {
    return gemm_options(stream);
  }
}

}  // namespace GPUKIT_RUNTIME
}  // namespace detail
}  // namespace gpukit
