// A 16-bit A that wgmma takes from registers, laid out as the PTX manual says under "Matrix Fragments for
// wgmma.mma_async.m64nNk16". It is copied at the issue, so a change before the wait goes unseen.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace gpukit::detail::simulator {

class wgmma_registers {
 public:
  /// Takes the four registers of one of the warpgroup's threads.
  void take(int thread, const std::uint32_t* registers) {
    words_.resize(std::size_t{4} * 128);
    std::memcpy(&words_[std::size_t{4} * thread], registers, 16);
  }

  /// The values, with 64 of them for each k.
  template <class Input>
  void read(std::vector<float>& values) const {
    values.resize(std::size_t{64} * 16);
    for (int thread = 0; thread < 128; ++thread) {
      Input elements[8];
      std::memcpy(static_cast<void*>(elements), &words_[std::size_t{4} * thread], sizeof elements);
      for (int element = 0; element < 8; ++element) {
        const int row = thread / 32 * 16 + thread % 32 / 4 + (element & 2) * 4;
        const int k = thread % 4 * 2 + (element & 1) + (element & 4) * 2;
        values[k * 64 + row] = static_cast<float>(elements[element]);
      }
    }
  }

 private:
  std::vector<std::uint32_t> words_;
};

}  // namespace gpukit::detail::simulator
