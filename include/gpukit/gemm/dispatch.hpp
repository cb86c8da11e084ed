// Plans a problem for the current device and enqueues the plan's kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/gemm/epilogue/partial_sums.hpp>
#include <gpukit/gemm/folding.hpp>
#include <gpukit/gemm/hopper_launch.hpp>
#include <gpukit/gemm/options.hpp>
#include <gpukit/gemm/plan/cache.hpp>
#include <gpukit/gemm/plan/description.hpp>
#include <gpukit/gemm/plan/planner.hpp>
#include <gpukit/gemm/problem/arguments.hpp>
#include <gpukit/gemm/repack.hpp>
#include <gpukit/gemm/skinny_launch.hpp>
#include <gpukit/gemm/tiled_configs.hpp>
#include <gpukit/runtime.hpp>
#include <optional>
#include <utility>

namespace gpukit::detail {

/// Groups along K need operands that are not K-major, which wgmma takes only with 16 bits.
template <class Vendor, class Problem, class Input = typename Problem::input,
          class Routing = typename Problem::routing_type>
inline constexpr bool has_hopper_kernels =
    GPUKIT_HOPPER_HOST && Vendor::allows_ptx && has_wgmma_for<Input> && Routing::suits_hopper &&
    (Routing::grouped_along != gemm_side::k || wgmma_transposes<Input>);

template <class Vendor, class Problem, class Input = typename Problem::input>
static gemm_kernels compiled_kernels() {
  static constexpr auto tiled = tiled_variants<Vendor, Input, Problem::is_scaled>();
  if constexpr (has_hopper_kernels<Vendor, Problem>) {
    static constexpr auto hopper = hopper::configs_for<Problem>();
    return {tiled, hopper, skinny::is_compiled<Vendor, Problem>};
  } else {
    return {tiled, {}, skinny::is_compiled<Vendor, Problem>};
  }
}

template <class Vendor, class Problem>
static const gemm_device& current_gemm_device() {
  static per_device<gemm_device> cache;
  return cache.current([](int /*device*/) {
    [[maybe_unused]] const api::relaxed_capture may_load_kernels;
    const device_properties& properties = current_device_properties<Vendor>();
    const compiled_target target = current_target<Vendor>();
    gemm_device device{
        properties.multiprocessors, target.architecture, properties.shared_bytes_per_block, {}, properties.l2_bytes};
    device.lacks_sm_90a = Vendor::allows_ptx && properties.compute_capability == 90 && !target.has_wgmma;
#if GPUKIT_HOPPER_HOST
    if constexpr (has_hopper_kernels<Vendor, Problem>) {
      if (target.has_wgmma) device.clusters = hopper::count_gemm_clusters<hopper_problem<Problem>>();
    }
#endif
    return device;
  });
}

inline namespace GPUKIT_RUNTIME {

/// What a call is planned from: its problem with the batch folded, and the scratch that is left for that.
template <class Problem>
class call_planner {
 public:
  template <class Options>
  call_planner(const Problem& problem, const Options& options, const gemm_device& device, gemm_kernels kernels)
      : fold(problem, device.l2_bytes, limit_of(options)),
        plans(detail::describe(fold.folded(), options.allows_tf32(), limit_of(options) - fold.scratch_bytes()), device,
              kernels),
        // Without products to compute, no plan applies: the call only scales C.
        forced_(problem.d.empty() || problem.k() == 0 ? std::nullopt : options.plan()) {}

  [[nodiscard]] gemm_plan choose() const { return forced_ ? plans.adopt(*forced_) : best_plan(plans); }

  /// With what the fold adds. In a transposed problem, A is the caller's B.
  [[nodiscard]] gemm_plan as_callers(gemm_plan plan, bool is_transposed) const {
    plan.repacks_a |= fold.copies_a();
    plan.repacks_b |= fold.copies_b();
    plan.scratch_bytes += fold.scratch_bytes();
    if (is_transposed) std::swap(plan.repacks_a, plan.repacks_b);
    return plan;
  }

  batch_folding<Problem> fold;
  planner plans;

 private:
  template <class Options>
  static std::size_t limit_of(const Options& options) {
    return options.scratch() ? options.scratch()->bytes : SIZE_MAX;
  }

  std::optional<gemm_plan> forced_;
};

}  // namespace GPUKIT_RUNTIME

/// `problem` must outlive the result.
template <class Vendor, class Problem, class Options>
static call_planner<Problem> planner_for(const Problem& problem, const Options& options) {
  return {problem, options, current_gemm_device<Vendor, Problem>().limited_to(options.max_multiprocessors()),
          compiled_kernels<Vendor, Problem>()};
}

template <class Vendor, class Problem>
static void run_plan(Problem problem, const gemm_plan& plan, const planner& plans, unsigned char* scratch,
                     stream_ref stream) {
  const scratch_layout offsets(plans.gemm(), plan);
  problem.splits = plan.scratch_split;
  problem.partial_sums = reinterpret_cast<typename Problem::accumulator*>(scratch + offsets.partial_sums);

  if (const tiled_variant* const variant = plans.kernels().find_tiled(plan)) {
    detail::launch_tiled<Vendor>(problem, static_cast<int>(variant - plans.kernels().tiled.begin()), stream);
  }
  if constexpr (skinny::is_compiled<Vendor, Problem>) {
    if (plan.kernel == gemm_kernel::skinny) skinny::launch<Vendor>(problem, {plans.gemm(), plan}, stream);
  }
#if GPUKIT_HOPPER_HOST
  if constexpr (has_hopper_kernels<Vendor, Problem>) {
    if (plan.kernel == gemm_kernel::hopper) {
      int* const counters = offsets.has_counters ? reinterpret_cast<int*>(scratch + offsets.partial_sums) : nullptr;
      hopper::launch(detail::repack<Vendor>(problem, plan, scratch, stream), plan, plans.device(), counters, stream);
    }
  }
#endif
  if constexpr (!Problem::routing_type::is_grouped) {
    if (problem.splits > 1) detail::finish_partial_sums<Vendor, typename Problem::result>(problem, stream);
  }
}

template <class Vendor, class Problem, class Views, class Options>
static void run_gemm(const Problem& problem, Views& views, const Options& options) {
  if (problem.d.empty() || (Problem::routing_type::is_grouped && problem.routing.groups == 0)) return;
  const stream_ref stream = options.stream();
  const call_planner<Problem> call = detail::planner_for<Vendor>(problem, options);
  const gemm_plan plan = call.choose();
  const std::size_t scratch_bytes = call.fold.scratch_bytes() + plan.scratch_bytes;
  const scratch_lease lease("gemm", scratch_bytes, options.scratch(), stream,
                            "Options with scratch({}) choose a plan that needs none");
  auto* const scratch = lease.as<unsigned char>();
  if (options.scratch()) detail::check_scratch_is_apart({scratch, static_cast<std::int64_t>(scratch_bytes)}, views);

  const auto copy = [&](auto from, auto to) { detail::copy_batches<Vendor>(from, to, stream); };
  call.fold.copy_in(scratch, copy);
  detail::run_plan<Vendor>(call.fold.folded(scratch), plan, call.plans, scratch + call.fold.scratch_bytes(), stream);
  call.fold.copy_out(scratch, copy);
}

}  // namespace gpukit::detail
