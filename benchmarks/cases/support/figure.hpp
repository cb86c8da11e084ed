// How the time of one call becomes the figure that a case reports.
#pragma once

#include <cstdint>

namespace bench::cases {

/// The part of the device whose peak a figure is held against.
enum class limit : std::uint8_t {
  fp16,
  fp32,
  fp64,
  int32,
  special_functions,
  shared_memory,
  matrix,
  matrix_8_bit,
  memory,
  none
};

struct unit {
  const char* name;
  /// Operations, items or bytes a second; for a latency, seconds.
  double size;
};

inline constexpr unit teraflops{"TFLOP/s", 1e12};
inline constexpr unit teraops{"TOP/s", 1e12};
inline constexpr unit gigaops{"GOP/s", 1e9};
inline constexpr unit gigaitems{"Gitem/s", 1e9};
inline constexpr unit gigabytes{"GB/s", 1e9};
inline constexpr unit microseconds{"us", 1e-6};
inline constexpr unit nanoseconds{"ns", 1e-9};

/// Made by `bandwidth`, `arithmetic`, `throughput` or `latency`. Each setter returns a changed copy.
struct figure {
  const char* metric;
  cases::unit unit;
  /// Of one call: what the rate counts, or the steps that share a latency.
  double amount;
  cases::limit limit = limit::none;
  bool is_latency = false;
  double bytes = 0;
  double flops = 0;
  /// Zero for all the trial's arrays.
  double working_set = 0;
  const char* series = "gpukit";
  const char* path = "plain";
  bool is_fallback = false;
  /// Null for the mode that the run asks for.
  const char* mode = nullptr;
  bool rests = false;
  bool depends_on_host = false;

  /// Bytes that a call has to read from device memory and write to it.
  [[nodiscard]] figure moving(double count) const { return with(&figure::bytes, count); }
  [[nodiscard]] figure computing(double count) const { return with(&figure::flops, count); }
  /// Bytes of cache that would hold all that a call touches.
  [[nodiscard]] figure touching(double count) const { return with(&figure::working_set, count); }
  [[nodiscard]] figure against(cases::limit part) const { return with(&figure::limit, part); }
  [[nodiscard]] figure by(const char* name) const { return with(&figure::series, name); }
  [[nodiscard]] figure tuned() const { return by("gpukit tuned").along("tuned"); }
  [[nodiscard]] figure along(const char* name, bool falls_back = false) const {
    return with(&figure::path, name).with(&figure::is_fallback, falls_back);
  }
  /// For a case that has a meaning in this timing mode only.
  [[nodiscard]] figure only_in(const char* name) const { return with(&figure::mode, name); }
  /// For work that draws more than the power limit. A pause before each sample keeps the limit from setting the clock,
  /// which it does differently in each run. Sustained mode has no pauses.
  [[nodiscard]] figure resting() const { return with(&figure::rests, true); }
  /// For work whose pace the host's memory or the link to it sets.
  [[nodiscard]] figure through_host() const { return with(&figure::depends_on_host, true); }

 private:
  template <class T>
  [[nodiscard]] figure with(T figure::* member, T changed) const {
    figure copy = *this;
    copy.*member = changed;
    return copy;
  }
};

inline figure bandwidth(double bytes, limit against = limit::memory) {
  return figure{"bandwidth", gigabytes, bytes, against}.moving(against == limit::memory ? bytes : 0);
}

inline figure throughput(double count, unit per_second, limit against = limit::none) {
  return {"throughput", per_second, count, against};
}

/// A multiply-add is two.
inline figure arithmetic(double flops, limit against) { return throughput(flops, teraflops, against).computing(flops); }

/// The time of one of the `steps` that a call takes in a row. Other modes would add their own kernels or cold caches.
inline figure latency(double steps, unit time) {
  return figure{"latency", time, steps, limit::none, true}.only_in("stream");
}

}  // namespace bench::cases
