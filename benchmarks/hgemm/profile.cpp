// gpukit-bench hgemm once, and profile, which runs that under ncu.
#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <stdexcept>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"
#include "harness/stop_signals.hpp"
#include "hgemm/earlier_result.hpp"
#include "hgemm/referee.hpp"
#include "hgemm/run_program.hpp"

namespace bench::hgemm {
namespace {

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
    if (!succeeded) {
      throw std::runtime_error("cannot start ncu: put Nsight Compute on PATH; the CUDA toolkit's bin has it");
    }
    if (!*succeeded || !std::filesystem::exists(profile.unfinished_path())) {
      throw std::runtime_error("ncu made no profile; it says why above");
    }
    profile.publish();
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

}  // namespace bench::hgemm
