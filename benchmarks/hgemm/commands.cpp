// The commands that run a case, or all of them.
#include <fmt/core.h>

#include <cstdio>
#include <list>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"
#include "harness/table.hpp"
#include "hgemm/earlier_result.hpp"
#include "hgemm/outcome.hpp"
#include "hgemm/referee.hpp"
#include "hgemm/run_program.hpp"

#ifndef GPUKIT_REPORT_SCRIPT
#define GPUKIT_REPORT_SCRIPT "scripts/report"
#endif

namespace bench::hgemm {
namespace {

std::string result_name(const std::string& name) { return "result_" + name + ".txt"; }

/// <outdir>/result_<case>.txt. Made before the run, so that a bad path costs no measurements.
class result_file {
 public:
  result_file(const std::string& outdir, const contest_case& given)
      : heading_(fmt::format("Case: {}\nM: {}, N: {}, K: {}\n", given.name, given.m(), given.n(), given.k())),
        file_(in_output_folder(outdir, result_name(given.name))) {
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

  void declare(option_list& options) override {
    options.text("-d,--indir", indir_, "Where the matrices are");
    options.text("-o,--outdir", outdir_, "Gets result_<case>.txt");
    options.number("--repeats", repeats_, "The most calls to time", {1});
  }

  [[nodiscard]] bool needs_device() const override { return false; }

  static void start(report& results) {
    results.platform = open_device(given_device.value_or(0));
    results.summary = {{"reference", reference_name()}, {"mode", "single"}, {"kernel_vendor", custom_vendor()}};
    if (chosen_vendor != custom_vendor()) {
      fmt::print("The custom kernel is no template: it keeps the traits of {}.\n", custom_vendor());
    }
  }

  std::string indir_;
  std::string outdir_ = "data/output";
  std::optional<int> repeats_;
};

class case_command : public contest_command {
 protected:
  bool run(report& results) override {
    const earlier_result earlier(outdir_, result_name(case_name(indir_)));
    const contest_case given = open_case(indir_);
    start(results);
    const result_file file(outdir_, given);
    const outcome found = run_case(given);
    file.print_and_write(found.lines);
    results.results.push_back(found.fields);
    return found.passed;
  }

  virtual outcome run_case(const contest_case& given) = 0;
};

class reference_command : public case_command {
  outcome run_case(const contest_case& given) override {
    return reference_outcome(given, time_reference(given, repeats_), false);
  }
};

class average_command : public case_command {
  outcome run_case(const contest_case& given) override {
    return reference_outcome(given, average_reference(given, repeats_.value_or(10)), true);
  }
};

class custom_command : public case_command {
  outcome run_case(const contest_case& given) override { return custom_outcome(given, time_custom(given, repeats_)); }
};

class compare_command : public case_command {
  outcome run_case(const contest_case& given) override { return judged_outcome(given, judge(given, repeats_)); }
};

/// Has the report tool draw the results beside their file. Where it cannot, this says how to do so later.
void draw_plot(const std::string& json_path) {
  // An installed tool comes first: the checkout's script needs a network on its first call.
  std::optional<bool> succeeded = run_program({"gpukit-report", "hgemm", json_path});
  if (!succeeded) succeeded = run_program({GPUKIT_REPORT_SCRIPT, "hgemm", json_path});
  if (!succeeded.value_or(false)) {
    fmt::print(stderr, "No plot was drawn. To get it, run: scripts/report hgemm {}\n", json_path);
  }
}

class all_command : public contest_command {
 public:
  all_command() : contest_command("data/input") {}

 private:
  /// A case that cannot run scores 0, and costs the others nothing.
  bool run(report& results) override {
    std::list<earlier_result> earlier;
    for (const char* name : {"results.json", "results.png"}) earlier.emplace_back(outdir_, name);
    const std::vector<std::string> folders = find_cases(indir_);
    for (const std::string& folder : folders) earlier.emplace_back(outdir_, result_name(case_name(folder)));
    const std::string json_path = in_output_folder(outdir_, "results.json");
    const output json(json_path);
    start(results);

    table scores(score_headings());
    double total = 0;
    bool passed = true;
    for (const std::string& folder : folders) {
      fmt::print("\n");
      try {
        const contest_case given = open_case(folder);
        const result_file file(outdir_, given);
        const judgement found = judge(given, repeats_);
        const outcome told = judged_outcome(given, found);
        file.print_and_write(told.lines);
        results.results.push_back(told.fields);
        scores.add_row(score_row(given, found));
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
};

const registration<group> kit("hgemm", "The HGEMM contest kit: an FP16 GEMM of your own, scored against cuBLAS");
const registration<reference_command> cublas("hgemm cublas", "Time cuBLAS on a case");
const registration<average_command> cublas_bench("hgemm cublas-bench", "Average ten calls of cuBLAS on a case");
const registration<custom_command> custom("hgemm custom", "Time the custom kernel on a case");
const registration<compare_command> compare("hgemm compare", "Check, time and score the custom kernel on a case");
const registration<all_command> all("hgemm all", "Score every case in a folder, with a table, JSON and a plot");

}  // namespace
}  // namespace bench::hgemm
