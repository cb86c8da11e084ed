// The cluster's shared memory by address, and as the async proxy sees it. TMA and wgmma work through that proxy, which
// learns of the threads' own writes only at a proxy fence.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <gpukit/runtime/hopper_types.hpp>
#include <gpukit/simulator/cluster.hpp>
#include <vector>

namespace gpukit::detail::simulator {

using hopper::shared_address;

/// The state of one of Hopper's units, for the instruction at `where`.
template <class Unit>
Unit& hopper_unit(source_location where) {
  if (running_cluster->architecture() != 90) running_block->fail(where, ": this instruction needs NVIDIA's Hopper");
  return running_cluster->unit<Unit>();
}

// As on the chip, an address is a block's rank in the cluster and an offset in that block.
constexpr int rank_of(shared_address address) { return static_cast<int>(address >> 24); }
constexpr shared_address offset_of(shared_address address) { return address & 0xffffff; }
constexpr shared_address in_rank(int rank, shared_address address) {
  return static_cast<shared_address>(rank) << 24 | offset_of(address);
}

/// The 128-byte swizzle: bits 7 to 9 of an address flip its bits 4 to 6.
constexpr shared_address swizzled(shared_address address) { return address ^ (address >> 3 & 0x70); }

/// The same bytes in both proxies.
struct shared_bytes {
  unsigned char* generic;
  unsigned char* async;

  shared_bytes operator+(std::size_t offset) const { return {generic + offset, async + offset}; }
  [[nodiscard]] bool is_fenced(std::size_t bytes) const { return std::memcmp(generic, async, bytes) == 0; }
};

/// Lands 16 bytes of a copy that poisoned them when it started. If something else has written them since, either might
/// have won, so they are poison again.
inline void land_chunk(unsigned char* to, const void* bytes) {
  std::array<unsigned char, 16> spoiled{};
  poison(spoiled.data(), spoiled.size());
  std::memcpy(to, std::memcmp(to, spoiled.data(), spoiled.size()) == 0 ? bytes : spoiled.data(), spoiled.size());
}

class shared_window : public hardware_unit {
 public:
  shared_window() : async_views_(running_cluster->size()) {
    shared_memory& memory = running_block->memory();
    for (auto& view : async_views_) {
      for (std::size_t piece = 0; piece < memory.pieces().size(); ++piece) {
        view.emplace_back(memory.piece(piece).bytes, static_cast<unsigned char>(poison_byte()));
      }
    }
  }

  shared_address address_of(const void* pointer, source_location where) {
    shared_memory& memory = running_block->memory();
    for (std::size_t piece = 0; piece < memory.pieces().size(); ++piece) {
      const std::uintptr_t offset = number_of(pointer) - number_of(memory.piece(piece).start);
      if (offset < memory.piece(piece).bytes) {
        return in_rank(running_cluster->rank(), start_of(piece) + static_cast<shared_address>(offset));
      }
    }
    running_block->fail(where, ": the pointer is not to shared memory");
  }

  /// Ends the launch unless `what` is aligned, and lies within the shared memory of a block that is still running.
  void check(const char* what, shared_address address, std::size_t bytes, unsigned alignment, source_location where) {
    const int rank = rank_of(address);
    if (rank >= running_cluster->size() || find(address, bytes).generic == nullptr) {
      running_block->fail(where, ": ", what, " lies outside the cluster's shared memory: ", bytes, " bytes at offset ",
                          offset_of(address), " in rank ", rank);
    }
    if (address % alignment != 0) {
      running_block->fail(where, ": ", what, " is misaligned: its address is ", address % alignment,
                          " bytes past a multiple of ", alignment);
    }
    if (running_cluster->block(rank).live_threads() == 0) {
      running_block->fail(where, ": ", what, " is in the block of rank ", rank, ", which has exited");
    }
  }

  /// The same for an instruction that reaches only the thread's own block.
  void check_own(const char* what, shared_address address, std::size_t bytes, unsigned alignment,
                 source_location where) {
    check(what, address, bytes, alignment, where);
    if (rank_of(address) != running_cluster->rank()) running_block->fail(where, ": ", what, " is in another block");
  }

  /// Valid until another block runs. Null unless one piece holds all the bytes.
  shared_bytes find(shared_address address, std::size_t bytes) {
    const int rank = rank_of(address);
    for (const auto [piece, start] : placed_) {
      const memory_span memory = running_cluster->block(rank).memory().piece(piece);
      const shared_address offset = offset_of(address) - start;
      if (offset + bytes <= memory.bytes) return shared_bytes{memory.start, async_views_[rank][piece].data()} + offset;
    }
    return {};
  }

  /// Any thread's fence shows the async proxy all that its block has written so far.
  void fence() {
    const unobserved copying;
    auto& view = async_views_[running_cluster->rank()];
    for (std::size_t piece = 0; piece < view.size(); ++piece) {
      copy_piece(running_block->memory().piece(piece), view[piece].data());
    }
  }

 private:
  struct placed_piece {
    std::size_t piece;
    shared_address start;
  };

  static std::uintptr_t number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

  /// A piece gets its addresses when it is first named, aligned as it is on the host.
  shared_address start_of(std::size_t piece) {
    for (const placed_piece known : placed_) {
      if (known.piece == piece) return known.start;
    }
    const memory_span memory = running_block->memory().piece(piece);
    const auto start = static_cast<shared_address>(end_ + (number_of(memory.start) - end_) % 1024);
    end_ = start + memory.bytes;
    placed_.push_back({piece, start});
    return start;
  }

  std::vector<std::vector<std::vector<unsigned char>>> async_views_;  // by rank and piece
  std::vector<placed_piece> placed_;
  std::size_t end_ = 1024;  // the chip keeps the first KiB for itself
};

}  // namespace gpukit::detail::simulator
