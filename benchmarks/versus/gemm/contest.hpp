// Checks and times one case.
#pragma once

#include <gpukit/gemm/plan.hpp>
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
  /// The chosen plan's time over this one's.
  double speed = 0;
};

/// A case in one mode.
struct outcome {
  gemm_case problem;
  gpukit::gemm_plan plan;
  gpukit::measurement time;
  /// As gemm_data::take_error defines it.
  double error = 0;
  std::vector<rival> peers;
  /// gpukit's plain GEMM in half, beside bfloat16 and beside an epilogue.
  std::optional<rival> plain;
  /// The chosen plan first.
  std::vector<timed_plan> plans;

  /// Null if no peer has a time.
  [[nodiscard]] const rival* fastest_peer() const;
  /// The share of time that the best of `plans` would save, counted from that best.
  [[nodiscard]] double regret() const;
  /// Whether everything that ran gave the right answer.
  [[nodiscard]] bool is_right() const;
};

/// One outcome for each mode. With `plan_count` over 0, that many of the cheapest plans are timed too.
std::vector<outcome> run_contest(const gemm_case& problem, const std::vector<gpukit::timing_mode>& modes,
                                 int plan_count, peer_library& library, gpukit::stream_ref stream);

/// What --kernel accepts, in the order of gpukit::gemm_kernel.
inline std::vector<std::string> kernel_names() { return {"fma", "wmma", "mma-sync", "matrix-core", "hopper"}; }

}  // namespace bench::gemm
