// The kernels that a call can choose from.
#pragma once

#include <array>
#include <cstddef>
#include <gpukit/gemm/hopper/tiles.hpp>
#include <gpukit/gemm/plan.hpp>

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
  list_view<hopper::tile_shape> hopper;

  /// Null if the plan is not for one of the tiled forms.
  [[nodiscard]] const tiled_variant* find_tiled(const gemm_plan& plan) const {
    for (const tiled_variant& variant : tiled) {
      if (variant.kernel == plan.kernel && variant.tile_m == plan.tile_m && variant.tile_n == plan.tile_n)
        return &variant;
    }
    return nullptr;
  }

  [[nodiscard]] bool has_hopper(const gemm_plan& plan) const {
    for (const hopper::tile_shape& tile : hopper) {
      if (tile.m == round_up(plan.tile_m, 64) && tile.n == plan.tile_n) return true;
    }
    return false;
  }
};

}  // namespace gpukit::detail
