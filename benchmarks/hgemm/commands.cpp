// The commands that run a case or all of them, and profile, which runs `once` under ncu.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <list>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"
#include "harness/require.hpp"
#include "harness/stop_signals.hpp"
#include "harness/table.hpp"
#include "hgemm/earlier_result.hpp"
#include "hgemm/outcome.hpp"
#include "hgemm/referee.hpp"

#ifndef GPUKIT_REPORT_SCRIPT
#define GPUKIT_REPORT_SCRIPT "scripts/report"
#endif

namespace bench::hgemm {
namespace {

/// Whether the program succeeded, or nothing if it could not be started.
std::optional<bool> run_program(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  pid_t child = 0;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0) return std::nullopt;
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

std::string result_name(const std::string& name) { return "result_" + name + ".txt"; }

using case_runner = outcome (*)(const contest_case& given, std::optional<int> repeats);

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

  outcome run_case(const contest_case& given, case_runner run, report& results) const {
    // Before the run, so that a bad path costs no measurements.
    const output file(in_output_folder(outdir_, result_name(given.name)));
    const std::string heading =
        fmt::format("Case: {}\nM: {}, N: {}, K: {}\n", given.name, given.m(), given.n(), given.k());
    fmt::print("{}", heading);
    outcome found = run(given, repeats_);
    fmt::print("{}", found.lines);
    file.write(heading + found.lines);
    results.results.push_back(found.fields);
    return found;
  }

  std::string indir_;
  std::string outdir_ = "data/output";
  std::optional<int> repeats_;
};

template <case_runner Run>
class case_command : public contest_command {
  bool run(report& results) override {
    const earlier_result earlier(outdir_, result_name(case_name(indir_)));
    const contest_case given = open_case(indir_);
    start(results);
    return run_case(given, Run, results).passed;
  }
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
        const outcome found = run_case(open_case(folder), run_comparison, results);
        scores.add_row(found.row);
        total += found.score;
        passed = passed && found.passed;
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

class once_command : public command {
  void declare(option_list& options) override { options.text("-d,--indir", indir_, "Where the matrices are"); }

  bool run(report& /*results*/) override {
    call_custom_once(open_case(indir_));
    return true;
  }

  std::string indir_ = first_case;
};

/// ncu would expand %p and its kin in the name of its file.
std::string without_macros(const std::string& path) {
  std::string escaped;
  for (const char letter : path) escaped.append(letter == '%' ? 2 : 1, letter);
  return escaped;
}

class profile_command : public command {
  void declare(option_list& options) override {
    options.text("-d,--indir", indir_, "Where the matrices are");
    options.text("-o,--outdir", outdir_, "Gets ncu_report_<case>.ncu-rep");
    options.text("--set", set_, "Which of ncu's sets of sections to collect");
  }

  /// A device in exclusive mode could not serve the profiled process too.
  [[nodiscard]] bool needs_device() const override { return false; }

  bool run(report& results) override {
    const std::string name = "ncu_report_" + case_name(indir_) + ".ncu-rep";
    const earlier_result earlier(outdir_, name);
    open_case(indir_);  // a bad one is refused before ncu starts
    const std::string file = in_output_folder(outdir_, name);
    const draft profile(file, ".ncu-rep");
    const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    catch_stop_signals();
    // Left to itself, ncu would set the card's clocks.
    const std::optional<bool> succeeded =
        run_program({"ncu", "--clock-control", "none", "--set", set_, "--page", "details", "--export",
                     without_macros(profile.unfinished_path()), program, "hgemm", "once", "--indir", indir_, "--device",
                     std::to_string(given_device.value_or(0))});
    throw_if_interrupted();
    require(succeeded.has_value(), "cannot start ncu: put Nsight Compute on PATH; the CUDA toolkit's bin has it");
    require(*succeeded && std::filesystem::exists(profile.unfinished_path()), "ncu made no profile; it says why above");
    profile.publish();
    fmt::print("Wrote {}, which ncu-ui opens\n", file);
    results.results.push_back({{"profile", file}});
    return true;
  }

  std::string indir_ = first_case;
  std::string outdir_ = "data/ncu_reports";
  std::string set_ = "full";
};

const registration<group> kit("hgemm", "The HGEMM contest kit: an FP16 GEMM of your own, scored against cuBLAS");
const registration<case_command<run_reference>> cublas("hgemm cublas", "Time cuBLAS on a case");
const registration<case_command<run_average>> cublas_bench("hgemm cublas-bench",
                                                           "Average ten calls of cuBLAS on a case");
const registration<case_command<run_custom>> custom("hgemm custom", "Time the custom kernel on a case");
const registration<case_command<run_comparison>> compare("hgemm compare",
                                                         "Check, time and score the custom kernel on a case");
const registration<all_command> all("hgemm all", "Score every case in a folder, with a table, JSON and a plot");
const registration<once_command> once("hgemm once",
                                      "Call the custom kernel once and nothing else, for a debugger or profiler");
const registration<profile_command> profile("hgemm profile", "Profile the custom kernel on a case with ncu");

}  // namespace
}  // namespace bench::hgemm
