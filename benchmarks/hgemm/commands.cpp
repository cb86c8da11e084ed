// The commands that run a case, and the lines that contestants' scripts read.
#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "harness/arguments.hpp"
#include "harness/command.hpp"
#include "harness/decimal.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"
#include "harness/table.hpp"
#include "hgemm/referee.hpp"
#include "hgemm/tools.hpp"

namespace bench::hgemm {
namespace {

constexpr const char* custom_label = "Custom FP16 Kernel";

double gigaflops(const contest_case& given, double milliseconds) { return given.flops() / milliseconds / 1e6; }

/// `average` is "" or "Avg ".
std::string time_line(const std::string& label, const contest_case& given, double milliseconds,
                      const char* average = "") {
  return fmt::format("{} Time: {} ms, {}gFLOPS: {}\n", label, plain_decimal(milliseconds), average,
                     plain_decimal(gigaflops(given, milliseconds)));
}

std::string reference_label(const char* average = "") {
  return fmt::format("{} FP16 {}GEMM", reference_name(), average);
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
  std::string text = time_line(reference_label(), given, found.reference.median_milliseconds) +
                     time_line(custom_label, given, found.custom.median_milliseconds) +
                     fmt::format("Performance Ratio: {}%\n", plain_decimal(100 * found.speed_ratio())) +
                     fmt::format("Relative Error (GPU FP16 calc): {}\n", plain_decimal(found.error)) +
                     fmt::format("Related Score: {} / 100\n", plain_decimal(found.score())) +
                     sum_line(reference_name(), found.reference.sum) + sum_line("Custom Kernel", found.custom.sum);
  if (!found.passes()) return text + "FAILED: " + fault_of(found) + "\n";
  if (found.is_timed_on_signed_data)
    text += "Note: the times are from signed data, where the kernel did over 10% worse\n";
  return text;
}

record describe(const contest_case& given) {
  return {{"case", given.name}, {"m", given.m()}, {"n", given.n()}, {"k", given.k()}};
}

void add_fields(record& to, const std::string& side, const contest_case& given, const performance& found,
                double milliseconds) {
  to.insert(to.end(), {{side + "_milliseconds", milliseconds},
                       {side + "_gflops", gigaflops(given, milliseconds)},
                       {side + "_calls", found.calls},
                       {side + "_includes_host_time", found.includes_host_time},
                       {side + "_sum", found.sum}});
}

record describe(const contest_case& given, const judgement& found) {
  record fields = describe(given);
  add_fields(fields, "reference", given, found.reference, found.reference.median_milliseconds);
  add_fields(fields, "custom", given, found.custom, found.custom.median_milliseconds);
  fields.insert(fields.end(), {{"speed_ratio", found.speed_ratio()},
                               {"error", found.error},
                               {"signed_error", found.signed_error},
                               {"timed_on_signed_data", found.is_timed_on_signed_data},
                               {"score", found.score()},
                               {"fault", fault_of(found)}});
  return fields;
}

/// <outdir>/result_<case>.txt. Made before the run, so that a bad path costs no measurements.
class result_file {
 public:
  result_file(const std::string& outdir, const contest_case& given)
      : heading_(fmt::format("Case: {}\nM: {}, N: {}, K: {}\n", given.name, given.m(), given.n(), given.k())),
        file_(in_output_folder(outdir, "result_" + given.name + ".txt")) {
    fmt::print("{}", heading_);
  }

  void print_and_write(const std::string& lines) const {
    fmt::print("{}", lines);
    file_.write(heading_ + lines);
  }

 private:
  std::string heading_;
  output file_;
};

/// The device is opened only once the files are known to be good.
class contest_command : public command {
 protected:
  explicit contest_command(const char* indir = first_case) : indir_(indir) {}

  std::vector<option> options() override {
    return {{"-d,--indir", &indir_, "Where the matrices are"},
            {"-o,--outdir", &outdir_, "Gets result_<case>.txt"},
            {"--repeats", &repeats_, "The most calls to time"}};
  }

  [[nodiscard]] bool needs_device() const override { return false; }

  [[nodiscard]] std::optional<int> repeats() const {
    if (repeats_.empty()) return std::nullopt;
    return whole_number("--repeats", repeats_, 1);
  }

  static void start(report& results) {
    results.platform = open_device(given_device.value_or(0));
    results.summary = {{"reference", reference_name()}, {"mode", "single"}, {"kernel_vendor", custom_vendor()}};
    if (chosen_vendor != custom_vendor()) {
      fmt::print("The custom kernel is no template: it keeps the traits of {}.\n", custom_vendor());
    }
  }

  std::string indir_;
  std::string outdir_ = "data/output";

 private:
  std::string repeats_;
};

class case_command : public contest_command {
 protected:
  bool run(report& results) override {
    const std::optional<int> most_calls = repeats();
    const contest_case given = open_case(indir_);
    start(results);
    const result_file file(outdir_, given);
    const auto [lines, fields, passed] = run_case(given, most_calls);
    file.print_and_write(lines);
    results.results.push_back(fields);
    return passed;
  }

  struct outcome {
    std::string lines;
    record fields;
    bool passed = true;
  };

  virtual outcome run_case(const contest_case& given, std::optional<int> most_calls) = 0;
};

template <bool Averages>
class reference_command : public case_command {
  outcome run_case(const contest_case& given, std::optional<int> most_calls) override {
    const char* const average = Averages ? "Avg " : "";
    const performance found =
        Averages ? average_reference(given, most_calls.value_or(10)) : time_reference(given, most_calls);
    const double milliseconds = Averages ? found.mean_milliseconds : found.median_milliseconds;
    record fields = describe(given);
    add_fields(fields, "reference", given, found, milliseconds);
    return {time_line(reference_label(average), given, milliseconds, average) + sum_line(reference_name(), found.sum),
            fields};
  }
};

class custom_command : public case_command {
  outcome run_case(const contest_case& given, std::optional<int> most_calls) override {
    const performance found = time_custom(given, most_calls);
    outcome made{time_line(custom_label, given, found.median_milliseconds) + sum_line("Custom Kernel", found.sum),
                 describe(given), !std::isnan(found.sum)};
    add_fields(made.fields, "custom", given, found, found.median_milliseconds);
    if (!made.passed) made.lines += "FAILED: C holds NaN: the kernel left part of it unwritten, or computed one\n";
    return made;
  }
};

class compare_command : public case_command {
  outcome run_case(const contest_case& given, std::optional<int> most_calls) override {
    const judgement found = judge(given, most_calls);
    return {comparison_lines(given, found), describe(given, found), found.passes()};
  }
};

class all_command : public contest_command {
 public:
  all_command() : contest_command("data/input") {}

 private:
  /// A case that cannot run scores 0, and costs the others nothing.
  bool run(report& results) override {
    const std::optional<int> most_calls = repeats();
    const std::vector<std::string> folders = find_cases(indir_);
    const std::string json_path = in_output_folder(outdir_, "results.json");
    const output json(json_path);
    start(results);

    table scores({"case", fmt::format("{} ms", reference_name()), "custom ms", "custom gFLOPS", "ratio", "error",
                  "score", "fault"});
    double total = 0;
    bool passed = true;
    for (const std::string& folder : folders) {
      fmt::print("\n");
      try {
        const contest_case given = open_case(folder);
        const result_file file(outdir_, given);
        const judgement found = judge(given, most_calls);
        file.print_and_write(comparison_lines(given, found));
        results.results.push_back(describe(given, found));
        scores.add_row(row_of(given, found));
        total += found.score();
        passed = passed && found.passes();
      } catch (const std::exception& failure) {
        fmt::print(stderr, "error: {}\n", failure.what());
        results.results.push_back({{"case", case_name(folder)}, {"score", 0.0}, {"fault", failure.what()}});
        scores.add_row({case_name(folder), "-", "-", "-", "-", "-", "0.00", "did not run"});
        passed = false;
      }
    }
    const double mean = total / static_cast<double>(folders.size());
    results.summary.emplace_back("mean_score", mean);
    fmt::print("\n{}Mean score: {:.2f} / 100\n", scores.text(), mean);

    report saved = results;
    saved.summary.emplace_back("all_checks_passed", passed);
    json.write(to_json(saved));
    fmt::print("Wrote {}\n", json_path);
    draw_plot(json_path);
    return passed;
  }

  static std::vector<std::string> row_of(const contest_case& given, const judgement& found) {
    return {given.name,
            plain_decimal(found.reference.median_milliseconds, 4),
            plain_decimal(found.custom.median_milliseconds, 4),
            plain_decimal(gigaflops(given, found.custom.median_milliseconds), 4),
            fmt::format("{:.1f}%", 100 * found.speed_ratio()),
            fmt::format("{:.1e}", found.error),
            fmt::format("{:.2f}", found.score()),
            fault_of(found)};
  }
};

const registration<group> kit("hgemm", "The HGEMM contest kit: an FP16 GEMM of your own, scored against cuBLAS");
const registration<reference_command<false>> cublas("hgemm cublas", "Time cuBLAS on a case");
const registration<reference_command<true>> cublas_bench("hgemm cublas-bench", "Average ten calls of cuBLAS on a case");
const registration<custom_command> custom("hgemm custom", "Time the custom kernel on a case");
const registration<compare_command> compare("hgemm compare", "Check, time and score the custom kernel on a case");
const registration<all_command> all("hgemm all", "Score every case in a folder, with a table, JSON and a plot");

}  // namespace
}  // namespace bench::hgemm
