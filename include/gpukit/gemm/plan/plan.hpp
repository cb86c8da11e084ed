// How a GEMM is carried out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpukit/runtime/error.hpp>
#include <iosfwd>
#include <string>

namespace gpukit {

/// The tiled kernel with one of its atoms, the Hopper kernel, or the skinny one.
enum class gemm_kernel : std::uint8_t { fma, wmma, mma_sync, matrix_core, hopper, skinny };

constexpr const char* name_of(gemm_kernel kernel) {
  switch (kernel) {
    case gemm_kernel::fma: return "tiled fma";
    case gemm_kernel::wmma: return "tiled wmma";
    case gemm_kernel::mma_sync: return "tiled mma.sync";
    case gemm_kernel::matrix_core: return "tiled matrix-core";
    case gemm_kernel::hopper: return "hopper wgmma";
    case gemm_kernel::skinny: return "skinny mma.sync";
  }
  return "unknown";
}

/// The tile and the cluster of a second launch of the Hopper kernel. It takes what would have left the last wave partly
/// empty, and spreads that over all SMs.
struct gemm_tail {
  /// 0 if the plan has no tail.
  int tile_m = 0;
  int tile_n = 0;
  int cluster_m = 1;
  int cluster_n = 1;
  int cluster_split = 1;

  explicit operator bool() const { return tile_m != 0; }
};

inline bool operator==(const gemm_tail& left, const gemm_tail& right) {
  return left.tile_m == right.tile_m && left.tile_n == right.tile_n && left.cluster_m == right.cluster_m &&
         left.cluster_n == right.cluster_n && left.cluster_split == right.cluster_split;
}

/// M and N are those of the row-major C that the kernels see: for a column-major C, its transpose.
struct gemm_plan {
  gemm_kernel kernel = gemm_kernel::fma;
  int tile_m = 0;
  int tile_n = 0;
  /// Blocks along M and N that share their loads by multicast: powers of two.
  int cluster_m = 1;
  int cluster_n = 1;
  /// Parts of K that the blocks of a cluster sum through shared memory.
  int cluster_split = 1;
  /// Parts of K that are summed through scratch, by a second kernel.
  int scratch_split = 1;
  /// The Hopper kernel's two warpgroups take whole tiles in turn, so that one stores while the other multiplies.
  bool ping_pong = false;
  gemm_tail tail = {};

  // What follows from the choices above for the call at hand. Forcing a plan ignores these.

  /// Whether the operand is first copied into scratch, in a form that the kernel can load.
  bool repacks_a = false;
  bool repacks_b = false;
  std::size_t scratch_bytes = 0;
  /// The cost model's figure, which ranks plans. It is no measurement.
  double estimated_microseconds = 0;
  /// The device could run the Hopper kernel for these types, but this file was not built for sm_90a.
  bool lacks_sm_90a = false;
};

/// Compares the choices alone.
inline bool operator==(const gemm_plan& left, const gemm_plan& right) {
  return left.kernel == right.kernel && left.tile_m == right.tile_m && left.tile_n == right.tile_n &&
         left.cluster_m == right.cluster_m && left.cluster_n == right.cluster_n &&
         left.cluster_split == right.cluster_split && left.scratch_split == right.scratch_split &&
         left.ping_pong == right.ping_pong && left.tail == right.tail;
}
inline bool operator!=(const gemm_plan& left, const gemm_plan& right) { return !(left == right); }

inline std::string to_string(const gemm_plan& plan) {
  using detail::join;
  const auto cluster_of = [](const auto& each) {
    const bool has_multicast = each.cluster_m != 1 || each.cluster_n != 1;
    return (has_multicast ? join(", cluster ", each.cluster_m, "x", each.cluster_n) : "") +
           (each.cluster_split != 1 ? join(", split-K ", each.cluster_split, " in a cluster") : "");
  };
  std::string text = join(name_of(plan.kernel), " ", plan.tile_m, "x", plan.tile_n, plan.ping_pong ? " ping-pong" : "",
                          cluster_of(plan));
  if (plan.tail) text += join(", tail (", plan.tail.tile_m, "x", plan.tail.tile_n, cluster_of(plan.tail), ")");
  if (plan.scratch_split != 1) text += join(", split-K ", plan.scratch_split, " in scratch");
  if (plan.repacks_a) text += ", repacks A";
  if (plan.repacks_b) text += ", repacks B";
  text += join(", ", plan.scratch_bytes, " scratch bytes");
  return plan.lacks_sm_90a ? text + " (a build for sm_90a would have the faster Hopper kernel)" : text;
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const gemm_plan& plan) {
  return out << to_string(plan);
}

namespace detail {

/// What the planner knows of one compiled config of the tiled kernel.
struct tiled_variant {
  gemm_kernel kernel;
  int tile_m;
  int tile_n;
  int tile_k;
  /// The least compiled_target::architecture that has the atom; 0 for any.
  int min_architecture;
  std::size_t shared_bytes;
  int blocks_per_multiprocessor;
  /// What an SM reaches on a large problem.
  double multiply_adds_per_clock;
  /// Rounds float inputs to TF32, so it runs only on request.
  bool is_tf32;
};

}  // namespace detail
}  // namespace gpukit
