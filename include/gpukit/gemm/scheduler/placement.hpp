// Which tile each cluster of a single wave takes. L2 answers the SMs of one GPC together if they ask for a line at the
// same time, and small tiles are up to a third faster for it. So the clusters of a GPC should have neighbouring tiles.
// The card fills one GPC after another with plain blocks, but deals clusters out in turn, which this undoes.
//
// CUDA promises no such order. Any other only costs speed, since the table always gives each tile to one cluster.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/tile/hopper/cluster.hpp>

namespace gpukit::detail::hopper {

/// The SMs in each GPC of an H100 SXM. Eight more come in pairs, which take only clusters of two, and take them first.
inline constexpr std::array<int, 8> gpc_sizes{8, 16, 16, 16, 16, 16, 18, 18};
inline constexpr int lone_pairs = 4;
inline constexpr int placed_blocks = 132;
inline constexpr int usual_gpc_size = 16;

class placement {
 public:
  /// Whether a card's room for clusters shows that it has those GPCs.
  static bool suits(const tile::hopper::cluster_capacity& clusters) {
    return clusters == tile::hopper::cluster_capacity{0, placed_blocks, 66, 39, 30, 22, 17, 15, 15};
  }

  placement() = default;

  /// For a grid of `idle` clusters that take no tile, and then `working` that do. All must fit on the card at once.
  placement(int cluster_size, int idle, int working) {
    const int in_pairs = cluster_size == 2 ? lone_pairs : 0;
    std::array<std::size_t, placed_blocks> gpc_of{};  // lone pairs count as the first, small GPC
    for (int filled = cluster_size, cluster = in_pairs; filled <= gpc_sizes.back(); filled += cluster_size) {
      for (std::size_t gpc = 0; gpc < gpc_sizes.size(); ++gpc) {
        if (filled <= gpc_sizes.at(gpc)) gpc_of.at(cluster++) = gpc;
      }
    }
    std::uint8_t tile = 0;
    for (std::size_t gpc = 0; gpc < gpc_sizes.size(); ++gpc) {
      for (int cluster = idle; cluster < idle + working; ++cluster) {
        if (gpc_of.at(cluster) != gpc) continue;
        for (int rank = 0; rank < cluster_size; ++rank) tiles_[cluster * cluster_size + rank] = tile;
        ++tile;
      }
    }
  }

  [[nodiscard]] GPUKIT_HOST_DEVICE int tile_of(unsigned block) const { return tiles_[block]; }

 private:
  std::uint8_t tiles_[placed_blocks] = {};
};

}  // namespace gpukit::detail::hopper
