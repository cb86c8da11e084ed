#include "hgemm/outcome.hpp"

#include <fmt/core.h>

#include <cmath>

#include "harness/numbers.hpp"

namespace bench::hgemm {
namespace {

double gigaflops(const contest_case& given, const performance& found) {
  return given.flops() / found.milliseconds / 1e6;
}

/// `average` is "" or "Avg ".
std::string reference_line(const contest_case& given, const performance& found, const char* average = "") {
  return fmt::format("{0} FP16 {1}GEMM Time: {2} ms, {1}gFLOPS: {3}\n", reference_name(), average,
                     plain_decimal(found.milliseconds), plain_decimal(gigaflops(given, found)));
}

std::string custom_line(const contest_case& given, const performance& found) {
  return fmt::format("Custom FP16 Kernel Time: {} ms, gFLOPS: {}\n", plain_decimal(found.milliseconds),
                     plain_decimal(gigaflops(given, found)));
}

std::string sum_line(const char* owner, double sum) {
  return fmt::format("{} Result sum: {}\n", owner, plain_decimal(sum, 9));
}

/// Why the score is 0, or nothing.
std::string fault_of(const judgement& found) {
  if (found.passes()) return "";
  if (std::isnan(found.error)) return "C holds NaN: some call left part of it unwritten, or computed one";
  if (found.error > judgement::error_limit) return "the error is over 0.05";
  if (found.signed_error <= judgement::error_limit) return "the kernel's work is not ordered with the default stream";
  return "the kernel is wrong on signed data, where its error is " + plain_decimal(found.signed_error);
}

std::string comparison_lines(const contest_case& given, const judgement& found) {
  std::string text = reference_line(given, found.reference) + custom_line(given, found.custom) +
                     fmt::format("Performance Ratio: {}%\n", plain_decimal(100 * found.speed_ratio())) +
                     fmt::format("Relative Error (GPU FP16 calc): {}\n", plain_decimal(found.error)) +
                     fmt::format("Related Score: {} / 100\n", plain_decimal(found.score())) +
                     sum_line(reference_name(), found.reference.sum) + sum_line("Custom Kernel", found.custom.sum);
  if (!found.passes()) return text + "FAILED: " + fault_of(found) + "\n";
  if (found.is_timed_on_signed_data) {
    text += "Note: the times are from signed data, where the kernel did over 10% worse\n";
  }
  return text;
}

void add_fields(record& to, const std::string& side, const contest_case& given, const performance& found) {
  to.insert(to.end(), {{side + "_milliseconds", found.milliseconds},
                       {side + "_gflops", gigaflops(given, found)},
                       {side + "_calls", found.calls},
                       {side + "_includes_host_time", found.includes_host_time},
                       {side + "_sum", found.sum}});
}

record describe(const contest_case& given, const std::string& side, const performance& found) {
  record fields{{"case", given.name}, {"m", given.m()}, {"n", given.n()}, {"k", given.k()}};
  add_fields(fields, side, given, found);
  return fields;
}

record describe(const contest_case& given, const judgement& found) {
  record fields = describe(given, "reference", found.reference);
  add_fields(fields, "custom", given, found.custom);
  fields.insert(fields.end(), {{"speed_ratio", found.speed_ratio()},
                               {"error", found.error},
                               {"signed_error", found.signed_error},
                               {"timed_on_signed_data", found.is_timed_on_signed_data},
                               {"score", found.score()},
                               {"fault", fault_of(found)}});
  return fields;
}

std::vector<std::string> score_row(const contest_case& given, const judgement& found) {
  return {given.name,
          plain_decimal(found.reference.milliseconds, 4),
          plain_decimal(found.custom.milliseconds, 4),
          plain_decimal(gigaflops(given, found.custom), 4),
          fmt::format("{:.1f}%", 100 * found.speed_ratio()),
          fmt::format("{:.1e}", found.error),
          fmt::format("{:.2f}", found.score()),
          fault_of(found)};
}

}  // namespace

outcome run_reference(const contest_case& given, std::optional<int> repeats) {
  const performance found = time_reference(given, repeats);
  return {reference_line(given, found) + sum_line(reference_name(), found.sum), describe(given, "reference", found),
          true};
}

outcome run_average(const contest_case& given, std::optional<int> repeats) {
  performance found = average_reference(given, repeats.value_or(10));
  found.milliseconds = found.mean_milliseconds;
  return {reference_line(given, found, "Avg ") + sum_line(reference_name(), found.sum),
          describe(given, "reference", found), true};
}

outcome run_custom(const contest_case& given, std::optional<int> repeats) {
  const performance found = time_custom(given, repeats);
  outcome made{custom_line(given, found) + sum_line("Custom Kernel", found.sum), describe(given, "custom", found),
               !std::isnan(found.sum)};
  if (!made.passed) made.lines += "FAILED: C holds NaN: the kernel left part of it unwritten, or computed one\n";
  return made;
}

outcome run_comparison(const contest_case& given, std::optional<int> repeats) {
  const judgement found = judge(given, repeats);
  return {comparison_lines(given, found), describe(given, found), found.passes(), found.score(),
          score_row(given, found)};
}

std::vector<std::string> score_headings() {
  return {"case", fmt::format("{} ms", reference_name()), "custom ms", "custom gFLOPS", "ratio", "error", "score",
          "fault"};
}

}  // namespace bench::hgemm
