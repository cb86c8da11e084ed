// Checks and times one case.
#pragma once

#include <functional>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/timing/results.hpp>
#include <optional>
#include <string>
#include <vector>

#include "versus/gemm/peer.hpp"

namespace bench::gemm {

/// Something that ran in the same turns as gpukit.
struct rival {
  gpukit::measurement time;
  /// Its time over gpukit's.
  gpukit::speed_ratio ratio;
};

struct timed_plan {
  gpukit::gemm_plan plan;
  gpukit::measurement time;
  /// The first plan's time over this one's.
  double speed = 0;
};

/// The first plan's time over the best one's, less 1.
double regret(const std::vector<timed_plan>& plans);

/// A case in one mode.
struct outcome {
  gemm_case problem;
  gpukit::gemm_plan plan;
  gpukit::measurement time;
  /// As gemm_data::take_error defines it.
  double error = 0;
  std::vector<rival> peers;
  /// gpukit's plain GEMM in half, beside bfloat16 and beside bias and GELU. Beside a separate D, the same in place, and
  /// beside scales for rows, the same with one for each tensor.
  std::optional<rival> plain;
  /// The chosen plan first.
  std::vector<timed_plan> plans;

  /// Null if no peer has a time.
  [[nodiscard]] const rival* fastest_peer() const;
  /// Whether everything that ran gave the right answer.
  [[nodiscard]] bool is_right() const;
};

/// One outcome for each mode. With `plan_count` over 0, that many of the cheapest plans are timed too.
std::vector<outcome> run_contest(const gemm_case& problem, const std::vector<gpukit::timing_mode>& modes,
                                 int plan_count, peer_library& library, gpukit::stream_ref stream);

/// Plans of one case that took turns, and what the planner knew when it offered them.
struct plan_comparison {
  struct entry {
    gpukit::gemm_plan plan;
    /// The geometric mean over stream, mixed and single mode.
    double microseconds;
  };

  gpukit::detail::gemm_description gemm;
  gpukit::detail::gemm_device device;
  std::vector<entry> plans;
};

/// Is given every plan of a case, cheapest first, and returns those to time.
using plan_filter = std::function<std::vector<gpukit::gemm_plan>(const std::vector<gpukit::gemm_plan>&)>;

/// Throws if a plan gives a wrong result.
plan_comparison compare_plans(const gemm_case& problem, const plan_filter& filter, peer_library& library,
                              gpukit::stream_ref stream);

/// What --kernel accepts, in the order of gpukit::gemm_kernel.
inline std::vector<std::string> kernel_names() {
  return {"fma", "wmma", "mma-sync", "matrix-core", "hopper", "skinny"};
}

}  // namespace bench::gemm
