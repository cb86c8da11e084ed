// fmt formatters for timings and plans: fmt::print("{}\n", gpukit::measure(work)). The one header that needs fmt.
#pragma once

#include <gpukit/compat/push.inc>

#include <fmt/format.h>

#include <cstddef>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/runtime/non_finite.hpp>
#include <gpukit/timing/results.hpp>
#include <gpukit/timing/stage_time.hpp>
#include <string>

namespace gpukit::detail {

inline std::string text_of(milliseconds time) {
  if (!is_number(time.count())) return "no time";
  if (time.count() < 1) return fmt::format("{:.2f} us", microseconds(time).count());
  return time.count() < 1000 ? fmt::format("{:.3f} ms", time.count()) : fmt::format("{:.3f} s", time.count() / 1000);
}

inline std::string text_of(const rate& found, double unit, const char* unit_name) {
  const std::string share = found.share_of_peak ? fmt::format(" ({:.0f}% of peak)", 100 * *found.share_of_peak) : "";
  return fmt::format("{:.4g} {}{}", found.per_second / unit, unit_name, share);
}

inline std::string text_of(const measurement& result) {
  std::string text = result.name.empty() ? "" : result.name + ": ";
  if (!result.has_time()) return text + "wrong answer, so no time";

  text += text_of(result.median);
  if (is_finite(result.interval.high.count())) {
    text += fmt::format(" [{}, {}]", text_of(result.interval.low), text_of(result.interval.high));
  }
  if (result.flops) text += ", " + text_of(*result.flops, 1e12, "TFLOP/s");
  if (result.bandwidth) text += ", " + text_of(*result.bandwidth, 1e9, "GB/s");
  if (result.in_cache) text += ", in cache";
  if (result.clock && result.clock->throttled) {
    text += fmt::format(", throttled to {:.0f} MHz", result.clock->lowest_megahertz);
  }
  if (result.includes_host_time) text += ", includes host time";
  text += fmt::format("; {} mode, {} samples, stopped by {}, overhead {}", name_of(result.mode), result.samples.size(),
                      name_of(result.stopped_by), text_of(result.overhead));
  for (const std::string& note : result.left_out) text += "\n  " + note;
  return text;
}

inline std::string text_of(const speed_ratio& ratio) {
  if (!is_number(ratio.value)) return "no ratio";
  return fmt::format("{}, {:.3f}x [{:.3f}, {:.3f}]", name_of(ratio.verdict), ratio.value, ratio.interval.low,
                     ratio.interval.high);
}

inline std::string text_of(const comparison& compared) {
  const auto label = [&](std::size_t index) {
    return compared[index].name.empty() ? fmt::format("contender {}", index) : compared[index].name;
  };
  std::string text;
  for (std::size_t index = 0; index < compared.results.size(); ++index) {
    measurement labelled = compared[index];
    labelled.name = label(index);
    text += (index > 0 ? "\n" : "") + text_of(labelled);
  }
  for (std::size_t index = 1; index < compared.results.size(); ++index) {
    text += fmt::format("\n{} against {}: {}", label(index), label(0), text_of(compared.ratio(index)));
  }
  return text;
}

inline std::string text_of(const stage_time& stage) {
  return fmt::format("{}: {} in {} scopes, mean {}{}", stage.name, text_of(stage.total), stage.count,
                     text_of(stage.mean()), stage.failures > 0 ? fmt::format(", {} failed", stage.failures) : "");
}

inline std::string text_of(const gemm_plan& plan) { return gpukit::to_string(plan); }
inline std::string text_of(gemm_kernel kernel) { return name_of(kernel); }
inline std::string text_of(timing_mode mode) { return name_of(mode); }
inline std::string text_of(stop_reason reason) { return name_of(reason); }
inline std::string text_of(verdict outcome) { return name_of(outcome); }

/// Takes a string's format specification: width, alignment and fill.
template <class Result>
struct result_formatter : fmt::formatter<fmt::string_view> {
  template <class Context>
  auto format(const Result& result, Context& context) const {
    return fmt::formatter<fmt::string_view>::format(detail::text_of(result), context);
  }
};

}  // namespace gpukit::detail

template <>
struct fmt::formatter<gpukit::measurement> : gpukit::detail::result_formatter<gpukit::measurement> {};
template <>
struct fmt::formatter<gpukit::comparison> : gpukit::detail::result_formatter<gpukit::comparison> {};
template <>
struct fmt::formatter<gpukit::speed_ratio> : gpukit::detail::result_formatter<gpukit::speed_ratio> {};
template <>
struct fmt::formatter<gpukit::stage_time> : gpukit::detail::result_formatter<gpukit::stage_time> {};
template <>
struct fmt::formatter<gpukit::timing_mode> : gpukit::detail::result_formatter<gpukit::timing_mode> {};
template <>
struct fmt::formatter<gpukit::stop_reason> : gpukit::detail::result_formatter<gpukit::stop_reason> {};
template <>
struct fmt::formatter<gpukit::verdict> : gpukit::detail::result_formatter<gpukit::verdict> {};
template <>
struct fmt::formatter<gpukit::gemm_plan> : gpukit::detail::result_formatter<gpukit::gemm_plan> {};
template <>
struct fmt::formatter<gpukit::gemm_kernel> : gpukit::detail::result_formatter<gpukit::gemm_kernel> {};

#include <gpukit/compat/pop.inc>
