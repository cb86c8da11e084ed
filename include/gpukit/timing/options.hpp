#pragma once

#include <functional>
#include <gpukit/runtime/non_finite.hpp>
#include <gpukit/runtime/options.hpp>
#include <gpukit/timing/contender.hpp>
#include <gpukit/timing/peaks.hpp>
#include <gpukit/timing/results.hpp>
#include <gpukit/timing/stopping_rule.hpp>
#include <utility>

namespace gpukit {
namespace detail {
inline namespace GPUKIT_RUNTIME {

using set_up_function = std::function<void(stream_ref)>;

struct measure_settings {
  timing_mode mode = timing_mode::single;
  stopping_limits limits;
  milliseconds warm_up{10};
  milliseconds sample_time{8};
  int max_calls_per_sample = 100;
  double tolerance = 0.01;
  double flops = 0;
  arithmetic unit = arithmetic::fp32;
  double bytes = 0;
  double locked_megahertz = 0;
  set_up_function set_up;
  check_function check;
  /// A caller that judges work in other streams for itself turns this off.
  bool refuses_stray_work = true;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace detail

inline namespace GPUKIT_RUNTIME {

/// Each setter returns a changed copy, and throws if its value makes no sense.
/// Without a stream, or with the default one, the work gets a new stream.
class measure_options : public detail::stream_options<measure_options> {
 public:
  using stream_options::stream_options;

  [[nodiscard]] measure_options mode(timing_mode mode) const {
    return with([&](settings_type& to) { to.mode = mode; });
  }

  /// Stop once half the confidence interval is within this share of the median, or of each ratio.
  [[nodiscard]] measure_options precision(double share) const {
    return with([&](settings_type& to) { to.limits.precision = not_negative("precision", share); });
  }

  /// Limits the time of each contender's samples. One sample is always taken.
  [[nodiscard]] measure_options time_limit(milliseconds limit) const {
    not_negative("time_limit", limit.count());
    return with([&](settings_type& to) { to.limits.time_limit = limit; });
  }

  /// Precision stops nothing before `least` samples, and no more than `most` are taken.
  [[nodiscard]] measure_options samples(int least, int most) const {
    detail::require(least >= 1 && least <= most, "measure_options", "samples is ", least, " to ", most,
                    ", which is no range of positive counts");
    return with([&](settings_type& to) {
      to.limits.min_samples = least;
      to.limits.max_samples = most;
    });
  }

  [[nodiscard]] measure_options warm_up(milliseconds time) const {
    not_negative("warm_up", time.count());
    return with([&](settings_type& to) { to.warm_up = time; });
  }

  /// Outside single mode, a sample has as many calls as the slowest contender fits into `time`: 1 to `most_calls`.
  [[nodiscard]] measure_options sample_size(milliseconds time, int most_calls = 100) const {
    not_negative("sample_size's time", time.count());
    detail::require(most_calls >= 1, "measure_options", "most_calls is ", most_calls, ", which is not positive");
    return with([&](settings_type& to) {
      to.sample_time = time;
      to.max_calls_per_sample = most_calls;
    });
  }

  /// Contenders within this share of each other are the same.
  [[nodiscard]] measure_options tolerance(double share) const {
    return with([&](settings_type& to) { to.tolerance = not_negative("tolerance", share); });
  }

  /// The operations of one call. A multiply-add is two.
  [[nodiscard]] measure_options flops(double count, arithmetic unit = arithmetic::fp32) const {
    return with([&](settings_type& to) {
      to.flops = not_negative("flops", count);
      to.unit = unit;
    });
  }

  /// What one call has to read plus what it has to write.
  [[nodiscard]] measure_options bytes(double count) const {
    return with([&](settings_type& to) { to.bytes = not_negative("bytes", count); });
  }

  /// Says that the user has locked the clock at this rate, so that it is not taken for throttling. Sets nothing.
  [[nodiscard]] measure_options locked_megahertz(double megahertz) const {
    return with([&](settings_type& to) { to.locked_megahertz = not_negative("locked_megahertz", megahertz); });
  }

  /// Runs, untimed, before each sample and before each checked call.
  [[nodiscard]] measure_options set_up(detail::set_up_function step) const {
    return with([&](settings_type& to) { to.set_up = std::move(step); });
  }

  /// Asked once a contender's first call has ended. If it says false, the contender gets no time.
  [[nodiscard]] measure_options check(detail::check_function is_right) const {
    return with([&](settings_type& to) { to.check = std::move(is_right); });
  }

 private:
  using settings_type = detail::measure_settings;

  friend const settings_type& settings_of(const measure_options& options) { return options.settings_; }

  template <class Change>
  [[nodiscard]] measure_options with(const Change& change) const {
    measure_options changed = *this;
    change(changed.settings_);
    return changed;
  }

  static double not_negative(const char* name, double value) {
    detail::require(detail::is_finite(value) && value >= 0, "measure_options", name, " is ", value,
                    ", which is negative or not finite");
    return value;
  }

  settings_type settings_;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit
