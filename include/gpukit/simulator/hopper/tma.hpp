// TMA. A load poisons its box when it is issued, and lands when a thread needs it. A store reads shared memory only at
// its wait. So using a box too early, or reusing it too early, gives a wrong answer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <gpukit/simulator/float16.hpp>
#include <gpukit/simulator/hopper/mbarrier.hpp>
#include <gpukit/simulator/hopper/shared_window.hpp>
#include <gpukit/simulator/hopper/tensor_map.hpp>
#include <vector>

namespace gpukit::detail::simulator {

/// One box on its way between global and shared memory. TMA moves it in chunks of 16 bytes.
class box_copy {
 public:
  static constexpr int chunk_bytes = 16;

  box_copy(const tensor_map& map, hopper::box_corner corner, shared_address shared, source_location where)
      : tensor_(map.tensor), corner_(corner), shared_(shared) {
    if (!map.is_encoded) running_block->fail(where, ": illegal tensor map: it was never encoded");
    running_cluster->require_prior_grid_ended(where, ": TMA is used");
    hopper_unit<shared_window>(where).check("the box", shared, shared_extent(), 128, where);
    if (std::int64_t{corner.in_line} * tensor_.element_bytes % chunk_bytes != 0) {
      running_block->fail(where, ": the box is misaligned: it starts at element ", corner.in_line,
                          " of a line, which is no multiple of 16 bytes");
    }
  }

  [[nodiscard]] int bytes() const { return line_bytes() * lines(); }

  [[nodiscard]] bool is_fenced() const {
    bool is_fenced = true;
    for_each_chunk([&](shared_bytes chunk, unsigned char* /*global*/, int /*inside*/) {
      is_fenced &= chunk.is_fenced(chunk_bytes);
    });
    return is_fenced;
  }

  void poison_box() const {
    for_each_chunk([](shared_bytes chunk, unsigned char* /*global*/, int /*inside*/) {
      poison(chunk.generic, chunk_bytes);
      poison(chunk.async, chunk_bytes);
    });
  }

  /// What lies outside the tensor arrives as zeros.
  void load() const {
    for_each_chunk([&](shared_bytes chunk, const unsigned char* global, int inside) {
      std::uint32_t words[chunk_bytes / 4] = {};
      if (inside > 0) std::memcpy(words, global, inside);
      if (tensor_.is_tf32) std::transform(std::begin(words), std::end(words), words, as_tf32);
      land_chunk(chunk.generic, words);
      std::memcpy(chunk.async, chunk.generic, chunk_bytes);
    });
  }

  /// A chunk that starts inside the tensor is written whole.
  void store(bool adds) const {
    for_each_chunk([&](shared_bytes chunk, unsigned char* global, int inside) {
      if (inside == 0) return;
      if (!adds) return static_cast<void>(std::memcpy(global, chunk.generic, chunk_bytes));
      float sums[2][chunk_bytes / sizeof(float)];
      std::memcpy(sums[0], global, chunk_bytes);
      std::memcpy(sums[1], chunk.generic, chunk_bytes);
      std::transform(std::begin(sums[0]), std::end(sums[0]), sums[1], sums[0], std::plus{});
      std::memcpy(global, sums[0], chunk_bytes);
    });
  }

 private:
  /// To the nearest, and ties to even.
  static std::uint32_t as_tf32(std::uint32_t bits) {
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fffe000 : round_off(bits, 13) << 13;
  }

  [[nodiscard]] int line_bytes() const { return static_cast<int>(tensor_.box[0]) * tensor_.element_bytes; }
  [[nodiscard]] int lines() const { return static_cast<int>(tensor_.box[1] * tensor_.box[2] * tensor_.box[3]); }
  /// Each line takes the swizzle's whole width.
  [[nodiscard]] std::size_t shared_extent() const { return std::size_t{128} * lines(); }

  /// Calls `visit(chunk in shared memory, chunk in global memory, how many of its bytes are inside the tensor)`.
  template <class Visit>
  void for_each_chunk(const Visit& visit) const {
    const shared_bytes box = running_cluster->unit<shared_window>().find(shared_, shared_extent());
    const auto tensor_line_bytes = static_cast<std::int64_t>(tensor_.sizes[0]) * tensor_.element_bytes;
    for (int line = 0; line < lines(); ++line) {
      // A negative coordinate wraps, and so is outside too.
      const std::uint64_t y = std::int64_t{corner_.line} + line % tensor_.box[1];
      const std::uint64_t z = std::int64_t{corner_.batch} + line / tensor_.box[1] % tensor_.box[2];
      const std::uint64_t w = std::int64_t{corner_.outer_batch} + line / tensor_.box[1] / tensor_.box[2];
      const bool has_line = y < tensor_.sizes[1] && z < tensor_.sizes[2] && w < tensor_.sizes[3];
      const std::uint64_t offset = y * tensor_.strides[0] + z * tensor_.strides[1] + w * tensor_.strides[2];
      auto* const start = static_cast<unsigned char*>(tensor_.data) + (has_line ? offset : 0);
      for (int byte = 0, end = line_bytes(); byte < end; byte += chunk_bytes) {
        const std::int64_t x = std::int64_t{corner_.in_line} * tensor_.element_bytes + byte;
        const std::int64_t inside =
            has_line && x >= 0 ? std::clamp<std::int64_t>(tensor_line_bytes - x, 0, chunk_bytes) : 0;
        visit(box + (swizzled(shared_ + line * 128 + byte) - shared_), inside > 0 ? start + x : nullptr,
              static_cast<int>(inside));
      }
    }
  }

  hopper::tensor_description tensor_;
  hopper::box_corner corner_;
  shared_address shared_;
};

/// The stores that have yet to read their boxes, oldest first.
class tma_store_unit : public hardware_unit {
 public:
  void start(const box_copy& copy, bool adds, source_location where) {
    stores_.push_back({copy, adds, running_cluster->rank(), running_block->thread(), where});
  }

  /// Ends all but the calling thread's newest `pending`.
  void wait(int pending) {
    const auto is_mine = [](const store& each) {
      return each.rank == running_cluster->rank() && each.thread == running_block->thread();
    };
    for (auto mine = std::count_if(stores_.begin(), stores_.end(), is_mine); mine > pending; --mine) {
      const auto oldest = std::find_if(stores_.begin(), stores_.end(), is_mine);
      oldest->copy.store(oldest->adds);
      stores_.erase(oldest);
    }
  }

  void after_thread_ends() override {
    for (const store& each : stores_) {
      if (each.rank != running_cluster->rank() || each.thread != running_block->thread()) continue;
      running_block->report(text_of(each.where, ": the thread exits with this TMA store in flight"));
    }
  }

 private:
  struct store {
    box_copy copy;
    bool adds;
    int rank;
    int thread;
    source_location where;
  };

  std::vector<store> stores_;
};

namespace hopper_instructions {

inline void prefetch_tensor_map(const tensor_map& /*map*/) {}

inline void tma_load(shared_address to, const tensor_map& map, hopper::box_corner from, shared_address barrier,
                     hopper::cache_policy /*policy*/, source_location where = source_location::current()) {
  if (rank_of(to) != rank_of(barrier)) running_block->fail(where, ": the box and its mbarrier are in different blocks");
  const box_copy copy(map, from, to, where);
  copy.poison_box();
  hopper_unit<mbarrier_unit>(where).start_copy(barrier, copy.bytes(), [copy] { copy.load(); }, where);
}

inline void tma_load_multicast(int ranks, shared_address to, const tensor_map& map, hopper::box_corner from,
                               shared_address barrier, hopper::cache_policy policy,
                               source_location where = source_location::current()) {
  if (ranks <= 0 || ranks >> running_cluster->size() != 0) {
    running_block->fail(where, ": the multicast mask ", ranks, " does not fit a cluster of ", running_cluster->size());
  }
  for (int rank = 0; rank < running_cluster->size(); ++rank) {
    if ((ranks >> rank & 1) != 0) tma_load(in_rank(rank, to), map, from, in_rank(rank, barrier), policy, where);
  }
}

inline void fence_proxy_async(source_location where = source_location::current()) {
  hopper_unit<shared_window>(where).fence();
  hopper_unit<mbarrier_unit>(where).fence();
}

inline void start_store(const tensor_map& map, hopper::box_corner to, shared_address from, bool adds,
                        source_location where) {
  const box_copy copy(map, to, from, where);
  if (rank_of(from) != running_cluster->rank()) running_block->fail(where, ": the box is in another block");
  if (std::min({to.in_line, to.line, to.batch, to.outer_batch}) < 0)
    running_block->fail(where, ": a TMA store has a negative coordinate");
  if (!copy.is_fenced())
    running_block->fail(where, ": missing proxy fence: TMA reads a box that was written since the last one");
  hopper_unit<tma_store_unit>(where).start(copy, adds, where);
}

inline void tma_store(const tensor_map& map, hopper::box_corner to, shared_address from,
                      hopper::cache_policy /*policy*/, source_location where = source_location::current()) {
  start_store(map, to, from, false, where);
}

inline void tma_store_add(const tensor_map& map, hopper::box_corner to, shared_address from,
                          hopper::cache_policy /*policy*/, source_location where = source_location::current()) {
  if (!map.tensor.is_float) running_block->fail(where, ": TMA adds to a tensor that is not of floats");
  start_store(map, to, from, true, where);
}

template <int Pending>
void tma_store_wait_read(source_location where = source_location::current()) {
  hopper_unit<tma_store_unit>(where).wait(Pending);
}

}  // namespace hopper_instructions
}  // namespace gpukit::detail::simulator
