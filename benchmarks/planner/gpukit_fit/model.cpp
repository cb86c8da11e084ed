// The library's planner for half and FP8 on NVIDIA, as C functions. model.py compiles it against a rates.hpp that can
// change.
#include <array>
#include <cstdint>
#include <gpukit/gemm/plan/planner.hpp>
#include <gpukit/gemm/tiled_configs.hpp>
#include <string>
#include <vector>

// The fields of these two are in the order of comparisons.py: its COLUMNS and then the clusters, and its Plan.

struct shape {
  std::int64_t multiprocessors, architecture, shared_bytes_per_block, l2_bytes;
  std::int64_t m, n, k, batches;
  struct {
    std::int64_t is_k_major, alignment, batches;
  } a, b;
  std::int64_t c_alignment, reads_c, summing, c_is_float;
  std::int64_t clusters[gpukit::detail::hopper::max_cluster_size];
};

struct plan {
  int kernel, tile_m, tile_n, cluster_m, cluster_n, cluster_split, scratch_split, ping_pong;
};

namespace {

namespace detail = gpukit::detail;

detail::gemm_device device_of(const shape& given) {
  detail::gemm_device device;
  device.multiprocessors = static_cast<int>(given.multiprocessors);
  device.architecture = static_cast<int>(given.architecture);
  device.shared_bytes_per_block = given.shared_bytes_per_block;
  device.l2_bytes = given.l2_bytes;
  int size = 0;
  for (const std::int64_t count : given.clusters) device.clusters.at(++size) = static_cast<int>(count);
  return device;
}

template <class Input, bool IsScaled>
detail::gemm_kernels kernels_for(bool has_skinny) {
  static constexpr auto tiled = detail::tiled_variants<gpukit::vendor::nvidia, Input, IsScaled>();
  static constexpr auto hopper = detail::hopper::tile_configs<Input, false, IsScaled>();
  return {tiled, hopper, has_skinny};
}

detail::planner planner_of(const shape& given, const detail::gemm_device& device) {
  detail::gemm_description gemm{given.m, given.n, given.k, given.batches};
  gemm.a = {given.a.is_k_major != 0, static_cast<int>(given.a.alignment), given.a.batches};
  gemm.b = {given.b.is_k_major != 0, static_cast<int>(given.b.alignment), given.b.batches};
  gemm.c_alignment = static_cast<int>(given.c_alignment);
  gemm.reads_c = given.reads_c != 0;
  gemm.sums = static_cast<detail::summing>(given.summing);
  if (given.c_is_float != 0) gemm.output = gpukit::element_kind::float32;
  gemm.adds_to_d = gemm.reads_c && given.c_is_float != 0;  // as in the benchmark
  const bool has_skinny = gemm.a.is_k_major && gemm.b.is_k_major;
  if (!gemm.is_scaled()) return {gemm, device, kernels_for<gpukit::half, false>(has_skinny)};
  gemm.input = gpukit::element_kind::e4m3;
  return {gemm, device, kernels_for<gpukit::float8_e4m3, true>(has_skinny)};
}

}  // namespace

/// Shape i has the plans from `starts[i]` to `starts[i + 1]`. Returns null, or why a plan cannot run; that plan's
/// estimate and all later ones are then not written.
extern "C" const char* estimate(int count, const shape* shapes, const std::int64_t* starts, const plan* plans,
                                double* microseconds) try {
  for (int index = 0; index < count; ++index) {
    const detail::gemm_device device = device_of(shapes[index]);
    const detail::planner planner = planner_of(shapes[index], device);
    for (std::int64_t at = starts[index]; at < starts[index + 1]; ++at) {
      const auto [kernel, tile_m, tile_n, cluster_m, cluster_n, cluster_split, scratch_split, ping_pong] = plans[at];
      const gpukit::gemm_plan choices{static_cast<gpukit::gemm_kernel>(kernel),
                                      tile_m,
                                      tile_n,
                                      cluster_m,
                                      cluster_n,
                                      cluster_split,
                                      scratch_split,
                                      ping_pong != 0};
      microseconds[at] = planner.adopt(choices).estimated_microseconds;
    }
  }
  return nullptr;
} catch (const gpukit::error& refusal) {
  static std::string reason;
  reason = refusal.what();
  return reason.c_str();
}

/// Every plan without a tail that the planner weighs, cheapest first. They last until the next call.
extern "C" const plan* list_plans(const shape* given, int* count) {
  static std::vector<plan> plans;
  plans.clear();
  const detail::gemm_device device = device_of(*given);
  for (const gpukit::gemm_plan& each : planner_of(*given, device).all()) {
    if (each.tail) continue;
    plans.push_back({static_cast<int>(each.kernel), each.tile_m, each.tile_n, each.cluster_m, each.cluster_n,
                     each.cluster_split, each.scratch_split, int{each.ping_pong}});
  }
  *count = static_cast<int>(plans.size());
  return plans.data();
}
