// How a reduction's kernel reads its input: in aligned packs from pointers, one by one from iterators.
// Fetching and delivering are separate steps, so that a thread can have several loads in flight.
#pragma once

#include <cstdint>
#include <gpukit/arch/cache_hints.hpp>
#include <gpukit/arch/ragged_pack.hpp>
#include <iterator>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <class Input>
using element_of = std::remove_cv_t<typename std::iterator_traits<Input>::value_type>;

/// Pointers to const and to mutable elements share their kernels.
template <class Input>
using read_only = std::conditional_t<std::is_pointer_v<Input>, const element_of<Input>*, Input>;

template <class Vendor, class Input>
struct array_reader {
  using element = element_of<Input>;
  static constexpr int size = std::is_pointer_v<Input> ? pack_size<Vendor, element> : 1;
  static constexpr int unroll = size * sizeof(element) >= 16 ? 4 : 8;
  using in_flight = pack<element, size>;

  Input input;

  [[nodiscard]] GPUKIT_DEVICE array_reader from(std::int64_t start) const { return {input + start}; }
  [[nodiscard]] GPUKIT_DEVICE int misalignment() const { return detail::misalignment(input, size); }
  GPUKIT_DEVICE void prefetch([[maybe_unused]] int index) const {
    if constexpr (std::is_pointer_v<Input>) prefetch_into_l2<Vendor>(input + index);
  }
  [[nodiscard]] GPUKIT_DEVICE pack<element, 1> one(int index) const { return {static_cast<element>(input[index])}; }
  GPUKIT_DEVICE void fetch(int index, in_flight& values) const {
    if constexpr (size > 1) {
      values = detail::load_pack_once<Vendor, size>(input + index);
    } else {
      values = one(index);
    }
  }
  [[nodiscard]] GPUKIT_DEVICE in_flight deliver(const in_flight& values) const { return values; }
};

template <class Left, class Right>
struct element_pair {
  Left left;
  Right right;
};

template <class Left, class Right, int Size>
struct pack_pair {
  static constexpr int size = Size;

  pack<Left, Size> left;
  pack<Right, Size> right;

  GPUKIT_DEVICE element_pair<Left, Right> operator[](int index) const { return {left[index], right[index]}; }
};

/// Two arrays of `count` elements in step. The packs are aligned in the left one.
template <class Vendor, class LeftInput, class RightInput>
struct pair_reader {
  using left_element = element_of<LeftInput>;
  using right_element = element_of<RightInput>;
  static constexpr int size = std::is_pointer_v<LeftInput> && std::is_pointer_v<RightInput>
                                  ? pack_size<Vendor, left_element, right_element>
                                  : 1;
  static constexpr int unroll = size > 1 ? 2 : 4;
  template <int Size>
  using values = pack_pair<left_element, right_element, Size>;

  struct straddling_pair {
    pack<left_element, size> left;
    straddling_pack<right_element, size> right;
  };
  using in_flight = std::conditional_t<size == 1, values<1>, straddling_pair>;

  LeftInput left;
  RightInput right;
  std::int64_t count;
  std::int64_t skipped = 0;

  [[nodiscard]] GPUKIT_DEVICE pair_reader from(std::int64_t start) const {
    return {left + start, right + start, count - start, skipped + start};
  }
  [[nodiscard]] GPUKIT_DEVICE int misalignment() const { return detail::misalignment(left, size); }
  GPUKIT_DEVICE void prefetch(int index) const {
    array_reader<Vendor, LeftInput>{left}.prefetch(index);
    array_reader<Vendor, RightInput>{right}.prefetch(index);
  }
  [[nodiscard]] GPUKIT_DEVICE values<1> one(int index) const {
    return {{static_cast<left_element>(left[index])}, {static_cast<right_element>(right[index])}};
  }
  GPUKIT_DEVICE void fetch(int index, in_flight& loaded) const {
    if constexpr (size > 1) {
      loaded.left = detail::load_pack_once<Vendor, size>(left + index);
      loaded.right.load(right + index, {0, size}, {right - skipped, right + count});
    } else {
      loaded = one(index);
    }
  }
  [[nodiscard]] GPUKIT_DEVICE values<size> deliver(const in_flight& loaded) const {
    if constexpr (size > 1) {
      return {loaded.left, loaded.right.joined()};
    } else {
      return loaded;
    }
  }
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
