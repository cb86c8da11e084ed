// The kernels that a call can choose from.
#pragma once

#include <array>
#include <cstddef>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/problem/tile_config.hpp>

namespace gpukit::detail {

/// Someone else's array, whatever its length.
template <class T>
class list_view {
 public:
  list_view() = default;
  template <std::size_t Size>
  list_view(const std::array<T, Size>& items) : begin_(items.data()), end_(items.data() + Size) {}

  [[nodiscard]] const T* begin() const { return begin_; }
  [[nodiscard]] const T* end() const { return end_; }

 private:
  const T* begin_ = nullptr;
  const T* end_ = nullptr;
};

/// The kernels that were compiled for the call's vendor and types.
struct gemm_kernels {
  list_view<tiled_variant> tiled;
  list_view<hopper::tile_config> hopper;
  bool has_skinny = false;

  bool operator==(const gemm_kernels& other) const {
    return tiled.begin() == other.tiled.begin() && hopper.begin() == other.hopper.begin() &&
           has_skinny == other.has_skinny;
  }

  /// Null if the plan is not for one of the tiled configs.
  [[nodiscard]] const tiled_variant* find_tiled(const gemm_plan& plan) const {
    for (const tiled_variant& variant : tiled) {
      if (variant.kernel == plan.kernel && variant.tile_m == plan.tile_m && variant.tile_n == plan.tile_n)
        return &variant;
    }
    return nullptr;
  }

  /// Null if no config of the Hopper kernel runs the plan's tile.
  [[nodiscard]] const hopper::tile_config* find_hopper(const gemm_plan& plan) const {
    for (const hopper::tile_config& config : hopper) {
      if (config.runs(plan)) return &config;
    }
    return nullptr;
  }
};

}  // namespace gpukit::detail
