// Runs a case on the current device. Each call throws, before it allocates, if the case does not fit.
#pragma once

#include <algorithm>
#include <optional>

#include "hgemm/case_files.hpp"

namespace bench::hgemm {

/// "cuBLAS", or "Host reference" where there is none.
const char* reference_name();

/// Whose traits the custom kernel was built with.
const char* custom_vendor();

struct performance {
  /// Of the timed calls: the time that is reported, which is their median, and their mean.
  double milliseconds;
  double mean_milliseconds;
  int calls;
  bool includes_host_time;
  /// Of C's elements, on the case's own data.
  double sum;
};

struct judgement {
  static constexpr double error_limit = 0.05;

  performance reference;
  performance custom;
  /// The largest of any call, on the case's own data and on signed data. NaN if any was.
  double error;
  double signed_error;
  /// Work that starts before its turn in the default stream, or ends after it, would escape the timer.
  bool keeps_to_stream;
  /// The custom kernel did markedly worse on signed data, so the times are from there.
  bool is_timed_on_signed_data;

  [[nodiscard]] double speed_ratio() const { return reference.milliseconds / custom.milliseconds; }
  [[nodiscard]] bool passes() const { return error <= error_limit && signed_error <= error_limit && keeps_to_stream; }
  [[nodiscard]] double score() const { return passes() ? 70 * std::min(1.0, speed_ratio()) + 30 * (1 - error) : 0; }
};

// `most_calls` bounds the timed calls, which otherwise go on until the median is precise or a second has passed.
performance time_reference(const contest_case& given, std::optional<int> most_calls);
performance time_custom(const contest_case& given, std::optional<int> most_calls);
judgement judge(const contest_case& given, std::optional<int> most_calls);

/// Times exactly `calls` calls.
performance average_reference(const contest_case& given, int calls);

/// Launches no other kernel, so that a profiler sees the custom one alone.
void call_custom_once(const contest_case& given);

}  // namespace bench::hgemm
