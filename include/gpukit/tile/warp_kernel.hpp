// Runs a tile kernel on a warp_backend. A block takes one work item, and all its threads load, some steps ahead.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/tile/loader.hpp>
#include <gpukit/tile/pipeline.hpp>
#include <gpukit/tile/stages.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The stage that a kernel's `load` gets.
template <class Block>
struct stage_to_copy_into {
  template <int Rows, int Columns, layout Layout>
  GPUKIT_DEVICE void load(const tile::global<Block, Rows, Columns, Layout>& from, tile::corner at) const {
    using shared = tile::shared<Block, Rows, Columns, Layout>;
    constexpr bool is_asynchronous = Block::backend::loads_asynchronously;
    using loader = tile_loader<typename Block::vendor, typename Block::input, shared::lines, shared::line_length, true,
                               Block::warps * Block::vendor::warp_size, is_asynchronous>;
    from.check(at);
    const auto& view = from.view();
    const int line = view.is_row_major ? at.row : at.column;
    const int in_line = view.is_row_major ? at.column : at.row;
    const std::int64_t offset = view.offset(at.row, at.column, at.batch, at.outer_batch);
    auto& to = *reinterpret_cast<typename shared::storage*>(start + from.offset_in_stage());
    if (static_cast<unsigned>(line) < from.plan().whole_lines &&
        static_cast<unsigned>(in_line) < from.plan().whole_in_line) {
      loader whole(gpukit::row_major(view.data + offset, shared::lines, shared::line_length, view.leading_dimension));
      if constexpr (!is_asynchronous) whole.template prefetch<true>(shared::line_length);
      return whole.template copy<true>(to, shared::line_length, false);
    }
    const int length = smaller(static_cast<int>(view.line_length()) - in_line, shared::line_length);
    const int lines = length > 0 ? static_cast<int>(view.lines()) - line : 0;
    loader part(gpukit::row_major(view.data + (lines > 0 ? offset : 0), lines, length, view.leading_dimension));
    if constexpr (!is_asynchronous) part.template prefetch<false>(length);
    part.template copy<false>(to, length, true);
  }

  unsigned char* start;
};

/// A stage is refilled after the first block barrier that follows its release.
template <class Block, class Kernel, class Work>
class copying_ring {
 public:
  GPUKIT_DEVICE copying_ring(const Kernel& kernel, const Work& work) : kernel_(kernel), work_(work) {}

  GPUKIT_DEVICE unsigned char* next() {
    // A step that has not been started yet takes two rounds.
    bool was_started = false;
    GPUKIT_NO_UNROLL
    while (!was_started) {
      was_started = started_ > taken_;
      wait_for_all_but(started_ - taken_ - 1);
      __syncthreads();
      GPUKIT_NO_UNROLL
      for (; started_ < smaller(released_ + memory().stages, work_.steps); ++started_) {
        const stage_to_copy_into<Block> stage{advance(filling_)};
        kernel_.load(work_, started_, stage);
        detail::commit_async_copies<vendor>();
      }
    }
    ++taken_;
    return advance(reading_);
  }

  GPUKIT_DEVICE void release(bool /*holds_another*/) { ++released_; }

  template <class Issue>
  GPUKIT_DEVICE static void take_turn(const Issue& issue) {
    issue();
  }

 private:
  using vendor = typename Block::vendor;

  [[nodiscard]] GPUKIT_DEVICE const tile::hopper::memory_plan& memory() const { return kernel_.pipeline.memory(); }

  /// Returns the stage, and moves on to the next.
  GPUKIT_DEVICE unsigned char* advance(int& index) const {
    unsigned char* const stage = dynamic_shared() + tile::pipeline<Block>::buffer_bytes + index * memory().stage_bytes;
    index = index + 1 == memory().stages ? 0 : index + 1;
    return stage;
  }

  GPUKIT_DEVICE static void wait_for_all_but(int groups) {
    if (groups >= 2) {
      detail::wait_for_async_copies<vendor, 2>();
    } else if (groups == 1) {
      detail::wait_for_async_copies<vendor, 1>();
    } else {
      detail::wait_for_async_copies<vendor, 0>();
    }
  }

  const Kernel& kernel_;
  const Work& work_;
  // These count steps.
  int started_ = 0;
  int taken_ = 0;
  int released_ = 0;
  // These are stages.
  int filling_ = 0;
  int reading_ = 0;
};

}  // namespace GPUKIT_RUNTIME

template <class Block, class Kernel>
static __global__ void __launch_bounds__(Block::warps* Block::vendor::warp_size) warp_tile_kernel(const Kernel kernel) {
  gpukit::pdl_wait<typename Block::vendor>();
  gpukit::pdl_launch_dependents<typename Block::vendor>();
  const auto work = kernel.find(static_cast<int>(blockIdx.x));
  copying_ring<Block, Kernel, decltype(work)> ring(kernel, work);
  tile::stages<Block, decltype(ring)> steps(ring, work.steps);
  kernel.compute(work, steps);
  steps.check_finished();
}

}  // namespace gpukit::detail
