// gpukit-bench gemm: gpukit beside the faster of cuBLAS and tuned cuBLASLt.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "harness/command.hpp"
#include "harness/vendors.hpp"
#include "versus/gemm/present.hpp"
#include "versus/gemm/sets.hpp"
#include "versus/gemm/subject.hpp"

namespace bench::gemm {
namespace {

using gpukit::timing_mode;

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

std::vector<gemm_case> default_cases() {
  std::vector<gemm_case> cases = is_simulated ? small_set() : standard_set();
  cases.erase(std::remove_if(cases.begin(), cases.end(), is_too_large_to_check), cases.end());
  return cases;
}

bool is_fp8(const gemm_case& problem) { return problem.type == element::e4m3 || problem.type == element::e5m2; }

void require_fitting_scales(const gemm_case& problem) {
  require(!problem.accumulates_fast || (is_fp8(problem) && problem.scales != scaling::block),
          "--fast-accumulation is for FP8 with --scales tensor or row");
  if (problem.scales == scaling::none) return;
  require(problem.input_size() == 1, "--scales is for --type e4m3, e5m2 or int8");
  require(problem.scales != scaling::block || problem.type == element::e4m3, "--scales block is built for e4m3 only");
  require(problem.batch == 1 && problem.adds == addend::none, "give scales without --batch and --add");
}

/// Each type, layout and epilogue costs seconds of compile time, so only plain half is here in every layout.
void require_compiled(const gemm_case& problem) {
  const bool is_special = problem.epilogue != fusion::none || problem.has_float_output;
  require(!is_special || problem.type == element::half, "--epilogue and --float-output are built for --type half only");
  require(problem.epilogue == fusion::none || (!problem.has_float_output && problem.adds == addend::none),
          "give --epilogue without --float-output and --add");
  const char* const what = problem.epilogue != fusion::none ? name_of(problem.epilogue)
                           : problem.has_float_output       ? "a float C"
                                                            : name_of(problem.type);
  require((problem.type == element::half && !is_special) || problem.layout == usual_layout(problem),
          fmt::format("--layout is {}, but this program has {} only as {} (the library has every layout)",
                      problem.layout, what, usual_layout(problem)));
}

void require_room_to_hold(int held) {
  require(!is_simulated, "--held needs a GPU: the simulator runs one kernel at a time");
  const int all = gpukit::current_device_properties().multiprocessors;
  require(held < all, fmt::format("--held is {}, but the device has {} SMs, and a GEMM needs one", held, all));
}

class gemm_command : public command {
  void declare(option_list& options) override {
    options.text("--shape", shapes_, "MxNxK, one or more");
    options.text("--set", set_, "A list of cases; by default, those of standard that can be checked here",
                 {"standard", "mixed", "unaligned", "types", "beta", "swiglu", "weights", "fp8"});
    options.number("--seed", seed_, "Of --set mixed, beta, swiglu, weights and fp8", {0, INT64_MAX});
    options.text("--mode", modes_, "One or more; stream, mixed and single if not given",
                 {"stream", "mixed", "single", "sustained"});
    options.text("--layout", layout_, "Of A, B and C: row-major or column-major",
                 {"rrr", "rcr", "crr", "ccr", "rrc", "rcc", "crc", "ccc"});
    options.text("--type", type_, "Of A and B; half if not given",
                 {"half", "bfloat16", "float", "tf32", "double", "int8", "e4m3", "e5m2"});
    options.text("--scales", scales_, "For FP8 or int8; tensor for FP8 if not given", {"tensor", "row", "block"});
    options.flag("--fast-accumulation", accumulates_fast_, "Let both sides sum FP8 in the tensor cores alone");
    options.number("--batch", batch_, "Matrices in a strided batch", {1});
    options.text("--epilogue", epilogue_, "Fused into the GEMM", {"bias-gelu", "swiglu"});
    options.text("--add", add_, "Add C, with the results going to C or to a D apart from it", {"in-place", "apart"});
    options.flag("--float-output", has_float_output_, "Sum inputs of half into a C of float");
    options.text("--kernel", kernel_, "Force the best plan of this kernel", kernel_names());
    options.number("--held", held_, "SMs that another kernel keeps to itself meanwhile");
    options.flag("--leave-out-held", tells_of_held_, "Tell both sides to plan for the other SMs");
    options.number("--plans", plan_count_, "Also time this many of the cheapest plans, and give the planner's regret");
    options.flag("--list", only_list_, "Name the cases and run nothing");
  }

  bool run(report& results) override {
    const std::vector<gemm_case> cases = chosen_cases();
    if (only_list_) {
      for (const gemm_case& problem : cases)
        fmt::print("{:30} {:13} {}\n", problem.name(), problem.group, problem.origin);
      return true;
    }
    for (const gemm_case& problem : cases) {
      require(!is_too_large_to_check(problem),
              problem.name() + " is too large: without cuBLAS the host checks the result, up to 5e9 FLOPs");
    }
    if (held_ > 0) require_room_to_hold(held_);
    if (!set_.empty()) results.summary.emplace_back("set", set_);
    if (set_ == "mixed" || set_ == "beta" || set_ == "swiglu" || set_ == "weights" || set_ == "fp8")
      results.summary.emplace_back("seed", seed_);
    return run_cases(cases, chosen_modes(), results);
  }

  /// A case that fails is reported, and costs the others nothing.
  bool run_cases(const std::vector<gemm_case>& cases, const std::vector<timing_mode>& modes, report& results) const {
    const gpukit::stream stream;
    const std::unique_ptr<peer_library> library = open_peers(stream);
    std::vector<std::vector<outcome>> by_mode(modes.size());
    bool passed = true;
    for (const gemm_case& problem : cases) {
      try {
        const std::vector<outcome> outcomes = run_contest(problem, modes, plan_count_, *library, stream);
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
          by_mode[mode].push_back(outcomes[mode]);
          passed = passed && outcomes[mode].is_right();
        }
      } catch (const std::exception& failure) {
        const bool is_skip = set_ == "types" && dynamic_cast<const unsupported*>(&failure) != nullptr;
        fmt::print(stderr, "{}: {}: {}\n", is_skip ? "skipped" : "error", problem.name(), failure.what());
        results.results.push_back(
            {{"kind", is_skip ? "skipped" : "failed"}, {"case", problem.name()}, {"reason", failure.what()}});
        passed = passed && is_skip;
      }
    }
    for (std::size_t mode = 0; mode < modes.size(); ++mode) present(modes[mode], by_mode[mode], results);
    return passed;
  }

  [[nodiscard]] std::vector<gemm_case> named_cases() const {
    if (set_ == "mixed") return mixed_set(seed_);
    if (set_ == "beta") return beta_set(seed_);
    if (set_ == "swiglu") return swiglu_set(seed_);
    if (set_ == "weights") return weights_set(seed_);
    if (set_ == "fp8") return fp8_set(seed_);
    if (set_ == "unaligned") return unaligned_set();
    if (set_ == "types") return types_set(is_simulated ? 128 : has_cublas ? 4096 : 1024);
    if (set_ == "standard") return standard_set();
    if (shapes_.empty()) return default_cases();
    std::vector<gemm_case> cases(shapes_.size());
    std::transform(shapes_.begin(), shapes_.end(), cases.begin(), parse_shape);
    return cases;
  }

  [[nodiscard]] std::vector<gemm_case> chosen_cases() const {
    require(shapes_.empty() || set_.empty(), "give --shape or --set, not both");
    require(held_ > 0 || !tells_of_held_, "--leave-out-held needs --held");
    require(held_ == 0 || plan_count_ == 0, "give --held or --plans, not both");
    std::vector<gemm_case> cases = named_cases();
    for (gemm_case& problem : cases) {
      problem.held = held_;
      problem.tells_of_held = tells_of_held_;
    }
    if (set_ == "types") {
      require(layout_.empty() && type_.empty() && epilogue_.empty() && kernel_.empty() && batch_ == 1 && add_.empty() &&
                  !has_float_output_ && scales_.empty() && !accumulates_fast_,
              "--set types chooses its own layouts, types, batches, epilogues and kernels");
      return cases;
    }
    for (gemm_case& problem : cases) {
      if (!type_.empty()) problem.type = element_named(type_);
      if (!epilogue_.empty()) problem.epilogue = epilogue_ == "swiglu" ? fusion::swiglu : fusion::bias_gelu;
      if (!add_.empty()) problem.adds = add_ == "apart" ? addend::apart : addend::in_place;
      if (!scales_.empty() || is_fp8(problem)) {
        problem.scales = scales_ == "block" ? scaling::block : scales_ == "row" ? scaling::row : scaling::tensor;
      }
      problem.accumulates_fast = accumulates_fast_;
      problem.has_float_output |= has_float_output_;
      if (problem.type != element::half || !epilogue_.empty() || has_float_output_)
        problem.layout = usual_layout(problem);
      if (!layout_.empty()) problem.layout = layout_;
      problem.batch = batch_;
      problem.kernel = kernel_;
      require_compiled(problem);
      require_fitting_scales(problem);
    }
    return cases;
  }

  /// The simulator's times mean nothing, so one mode is enough there.
  [[nodiscard]] std::vector<timing_mode> chosen_modes() const {
    if (modes_.empty() && is_simulated) return {timing_mode::stream};
    std::vector<timing_mode> modes;
    for (const auto mode : {timing_mode::stream, timing_mode::mixed, timing_mode::single, timing_mode::sustained}) {
      const bool is_named = std::find(modes_.begin(), modes_.end(), name_of(mode)) != modes_.end();
      if (modes_.empty() ? mode != timing_mode::sustained : is_named) modes.push_back(mode);
    }
    return modes;
  }

  std::vector<std::string> shapes_;
  std::string set_;
  std::int64_t seed_ = 1;
  std::vector<std::string> modes_;
  std::string layout_;
  std::string type_;
  std::string scales_;
  bool accumulates_fast_ = false;
  int batch_ = 1;
  std::string epilogue_;
  std::string add_;
  bool has_float_output_ = false;
  std::string kernel_;
  int held_ = 0;
  bool tells_of_held_ = false;
  int plan_count_ = 0;
  bool only_list_ = false;
};

const registration<gemm_command> registered("gemm", "Check and time GEMM beside cuBLAS and tuned cuBLASLt");

}  // namespace
}  // namespace bench::gemm
