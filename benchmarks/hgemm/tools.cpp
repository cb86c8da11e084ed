// The plot, and gpukit-bench hgemm profile.
#include "hgemm/tools.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"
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

class once_command : public command {
  std::vector<option> options() override { return {{"-d,--indir", &indir_, "Where the matrices are"}}; }

  bool run(report& /*results*/) override {
    call_custom_once(open_case(indir_));
    return true;
  }

  std::string indir_ = first_case;
};

class profile_command : public command {
  std::vector<option> options() override {
    return {{"-d,--indir", &indir_, "Where the matrices are"},
            {"-o,--outdir", &outdir_, "Gets ncu_report_<case>.ncu-rep"},
            {"--set", &set_, "Which of ncu's sets of sections to collect"}};
  }

  /// A device in exclusive mode could not serve the profiled process too.
  [[nodiscard]] bool needs_device() const override { return false; }

  bool run(report& results) override {
    const std::string file = in_output_folder(outdir_, "ncu_report_" + open_case(indir_).name + ".ncu-rep");
    const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    // Left to itself, ncu would set the card's clocks.
    const std::optional<bool> succeeded = run_program(
        {"ncu", "--clock-control", "none", "--set", set_, "--page", "details", "--force-overwrite", "--export", file,
         program, "hgemm", "once", "--indir", indir_, "--device", std::to_string(given_device.value_or(0))});
    if (!succeeded)
      throw std::runtime_error("cannot start ncu: put Nsight Compute on PATH; the CUDA toolkit's bin has it");
    if (!*succeeded || !std::filesystem::exists(file))
      throw std::runtime_error("ncu made no profile; it says why above");
    fmt::print("Wrote {}, which ncu-ui opens\n", file);
    results.results.push_back({{"profile", file}});
    return true;
  }

  std::string indir_ = first_case;
  std::string outdir_ = "data/ncu_reports";
  std::string set_ = "full";
};

const registration<once_command> once("hgemm once",
                                      "Call the custom kernel once and nothing else, for a debugger or profiler");
const registration<profile_command> profile("hgemm profile", "Profile the custom kernel on a case with ncu");

}  // namespace

void draw_plot(const std::string& json_path) {
  // An installed tool comes first: the checkout's script needs a network on its first call.
  std::optional<bool> succeeded = run_program({"gpukit-report", "hgemm", json_path});
  if (!succeeded) succeeded = run_program({GPUKIT_REPORT_SCRIPT, "hgemm", json_path});
  if (!succeeded.value_or(false))
    fmt::print(stderr, "No plot was drawn. To get it, run: scripts/report hgemm {}\n", json_path);
}

}  // namespace bench::hgemm
