// What one wgmma instruction reads of A or B: 32 bytes of K for each row of A or column of B, found as the PTX manual
// says under "Matrix Descriptor Format" and "Canonical Layouts".
#pragma once

#include <cstdint>
#include <cstring>
#include <gpukit/simulator/float16.hpp>
#include <gpukit/simulator/hopper/shared_window.hpp>
#include <limits>
#include <type_traits>
#include <vector>

namespace gpukit::detail::simulator {

class wgmma_operand {
 public:
  /// `extent` is M or N. Elements are contiguous along that dimension if `is_transposed`, and else along K.
  wgmma_operand(std::uint64_t descriptor, int extent, bool is_transposed)
      : start_(in_rank(running_cluster->rank(), field(descriptor, 0))),
        leading_offset_(field(descriptor, 16)),
        stride_offset_(field(descriptor, 32)),
        descriptor_(descriptor),
        extent_(extent),
        is_transposed_(is_transposed) {}

  bool operator==(const wgmma_operand& other) const {
    return descriptor_ == other.descriptor_ && extent_ == other.extent_ && is_transposed_ == other.is_transposed_;
  }

  [[nodiscard]] bool starts_in(shared_address first, int bytes) const {
    return start_ - first < static_cast<unsigned>(bytes);
  }

  /// Short tiles read on into other data, so only the first chunk is sure to be meant, and to need the proxy fence.
  void check(const char* name, source_location where) const {
    if (descriptor_ >> 46 != 1 << 16) {
      running_block->fail(where, ": only descriptors with the 128-byte swizzle and no base offset are modelled");
    }
    auto& window = running_cluster->unit<shared_window>();
    window.check(name, start_ / 128 * 128, span(), 1024, where);
    if (!window.find(start_, chunk_bytes).is_fenced(chunk_bytes)) {
      running_block->fail(where, ": missing proxy fence: ", name, " was written since the last one");
    }
  }

  /// Notes what the async proxy sees when the instruction is issued.
  void remember() {
    issued_.resize(std::size_t{chunk_bytes} * chunk_count());
    const shared_bytes memory = find_in_window();
    for (int chunk = 0; chunk < chunk_count(); ++chunk) {
      std::memcpy(issued_.data() + chunk * chunk_bytes, memory.async + place_of(chunk), chunk_bytes);
    }
  }

  /// The values, with `extent` of them for each k. Those that were not fenced or have changed since are NaN.
  template <class Input>
  void read(std::vector<float>& values) const {
    constexpr int per_chunk = chunk_bytes / sizeof(Input);
    values.resize(std::size_t{per_chunk} * chunk_count());
    const shared_bytes memory = find_in_window();
    const int step = is_transposed_ ? 1 : extent_;
    for (int chunk = 0; chunk < chunk_count(); ++chunk) {
      Input elements[per_chunk];
      std::memcpy(static_cast<void*>(elements), memory.generic + place_of(chunk), chunk_bytes);
      const bool is_steady = std::memcmp(elements, issued_.data() + chunk * chunk_bytes, chunk_bytes) == 0;
      float* to = values.data() + (is_transposed_ ? chunk * per_chunk : chunk % 2 * per_chunk * extent_ + chunk / 2);
      for (int index = 0; index < per_chunk; ++index, to += step) {
        *to = is_steady ? value_of(elements[index]) : std::numeric_limits<float>::quiet_NaN();
      }
    }
  }

 private:
  static constexpr int chunk_bytes = 16;

  /// Three fields of a descriptor have 14 bits, and count chunks.
  static shared_address field(std::uint64_t descriptor, int first_bit) {
    return static_cast<shared_address>(descriptor >> first_bit & 0x3fff) * chunk_bytes;
  }

  /// The tensor cores ignore the low 13 bits of a TF32.
  template <class Input>
  static float value_of(Input element) {
    if constexpr (std::is_same_v<Input, float>) {
      return float_from(bits_of(element) & 0xffffe000);
    } else {
      return static_cast<float>(element);
    }
  }

  [[nodiscard]] int chunk_count() const { return 2 * extent_; }

  /// The chunks are numbered along the contiguous dimension first. The swizzle's atom is 8 rows of 128 bytes.
  [[nodiscard]] shared_address unswizzled_address_of(shared_address chunk) const {
    if (!is_transposed_) {
      const shared_address mn = chunk / 2;
      return start_ + mn / 8 * stride_offset_ + mn % 8 * 128 + chunk % 2 * chunk_bytes;
    }
    const shared_address k = chunk / (extent_ / 8);
    const shared_address along = chunk % (extent_ / 8);
    return start_ + along / 8 * leading_offset_ + k / 8 * stride_offset_ + k % 8 * 128 + along % 8 * chunk_bytes;
  }

  // These count from the start of the first row of 128 bytes.
  [[nodiscard]] shared_address place_of(int chunk) const {
    return swizzled(unswizzled_address_of(chunk)) - start_ / 128 * 128;
  }
  [[nodiscard]] shared_address span() const { return place_of(chunk_count() - 1) / 128 * 128 + 128; }
  [[nodiscard]] shared_bytes find_in_window() const {
    return running_cluster->unit<shared_window>().find(start_ / 128 * 128, span());
  }

  shared_address start_;
  shared_address leading_offset_;
  shared_address stride_offset_;
  std::uint64_t descriptor_;
  int extent_;
  bool is_transposed_;
  std::vector<unsigned char> issued_;
};

}  // namespace gpukit::detail::simulator
