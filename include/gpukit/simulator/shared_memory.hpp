// A block's shared memory, in pieces: the dynamic part, and then each `__shared__` variable of the program.
#pragma once

#include <cstddef>
#include <cstring>
#include <gpukit/simulator/memory.hpp>
#include <gpukit/simulator/static_shared.hpp>
#include <vector>

namespace gpukit::detail::simulator {

/// Whole pieces are copied often. std::copy would call memmove, which AddressSanitizer replaces with a loop over bytes.
inline void copy_piece(memory_span from, unsigned char* to) {
  if (from.bytes > 0) std::memcpy(to, from.start, from.bytes);
}

class shared_memory {
 public:
  shared_memory(std::size_t dynamic_bytes, int rank)
      : owned_(the_observer != nullptr ? nullptr : allocate_poisoned(dynamic_bytes, 1024)) {
    void* const dynamic = the_observer != nullptr ? the_observer->dynamic_shared(rank) : owned_.get();
    pieces_.insert(pieces_.begin(), {static_cast<unsigned char*>(dynamic), dynamic_bytes});
  }

  [[nodiscard]] void* dynamic() const { return pieces_.front().start; }
  [[nodiscard]] const std::vector<memory_span>& pieces() const { return pieces_; }

  /// Where a piece lies now.
  memory_span piece(std::size_t index) {
    if (index == 0 || !is_set_aside_) return pieces_[index];
    return {set_aside_[index].data(), pieces_[index].bytes};
  }

  void poison_all() {
    is_set_aside_ = false;
    for (const memory_span piece : pieces_) {
      if (piece.bytes > 0) poison(piece.start, piece.bytes);
    }
  }

  /// The blocks of a cluster take turns on one host thread, which has only one copy of each variable.
  void set_aside() {
    set_aside_.resize(pieces_.size());
    for (std::size_t index = 1; index < pieces_.size(); ++index) {
      set_aside_[index].resize(pieces_[index].bytes);
      copy_piece(pieces_[index], set_aside_[index].data());
    }
    is_set_aside_ = true;
  }

  void bring_back() {
    for (std::size_t index = 1; index < pieces_.size(); ++index) {
      copy_piece({set_aside_[index].data(), set_aside_[index].size()}, pieces_[index].start);
    }
    is_set_aside_ = false;
  }

 private:
  poisoned_memory owned_;
  std::vector<memory_span> pieces_ = static_shared_memory();
  std::vector<std::vector<unsigned char>> set_aside_;
  bool is_set_aside_ = false;
};

}  // namespace gpukit::detail::simulator
