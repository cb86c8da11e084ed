// Packs at the ends of a line, and packs that are not aligned.
#pragma once

#include <cstdint>
#include <gpukit/arch/pack.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// Which elements of a pack count: from `begin` up to `end`.
struct pack_part {
  int begin = 0;
  int end = 0;

  [[nodiscard]] GPUKIT_DEVICE bool empty() const { return begin >= end; }
  [[nodiscard]] GPUKIT_DEVICE bool has(int first, int count = 1) const {
    return begin <= first && first + count <= end;
  }
};

/// The part inside a line of `length` elements of a pack that starts at its element `first`, which may be negative.
template <int Size>
GPUKIT_DEVICE pack_part part_inside(std::int64_t first, std::int64_t length) {
  return {first < 0 ? static_cast<int>(-first) : 0, static_cast<int>(smaller<std::int64_t>(length - first, Size))};
}

/// Memory that may be read: all of an input, with the gaps between its lines.
template <class T>
struct readable_range {
  const T* begin;
  const T* end;

  [[nodiscard]] GPUKIT_DEVICE bool has(const T* first, std::int64_t count) const {
    return begin <= first && first + count <= end;
  }
};

template <int Size, class T>
GPUKIT_DEVICE pack<T, Size> load_part(const T* first, pack_part part) {
  pack<T, Size> loaded{};
  GPUKIT_UNROLL
  for (int index = 0; index < Size; ++index) {
    if (part.has(index)) loaded.set(index, first[index]);
  }
  return loaded;
}

/// `first` is aligned to the whole pack. What is not in `part` may be anything.
template <int Size, class T>
GPUKIT_DEVICE pack<T, Size> load_part(const T* first, pack_part part, readable_range<T> readable) {
  return readable.has(first, Size) ? detail::load_pack<Size>(first) : detail::load_part<Size>(first, part);
}

/// `first` is aligned to the whole pack. Writes nothing outside `part`.
template <class T, int Size>
GPUKIT_DEVICE void store_part(T* first, const pack<T, Size>& values, pack_part part) {
  if (part.has(0, Size)) return detail::store_pack(first, values);
  if constexpr (Size > 1) {
    constexpr int per_word = larger<int>(4 / sizeof(T), 1);
    GPUKIT_UNROLL
    for (int start = 0; start < Size; start += per_word) {
      if (part.end <= start || start + per_word <= part.begin) continue;
      if constexpr (per_word > 1) {
        if (part.has(start, per_word)) {
          detail::store_pack(first + start, pack<T, per_word>{{values.words[start / per_word]}});
          continue;
        }
      }
      GPUKIT_UNROLL
      for (int index = start; index < start + per_word; ++index) {
        if (part.has(index)) first[index] = values[index];
      }
    }
  }
}

/// Leaves out what is not in `part`: that may be anything, and converting it undefined.
template <class To, class From, int Size>
GPUKIT_DEVICE pack<To, Size> convert_pack(const pack<From, Size>& values, [[maybe_unused]] pack_part part) {
  if constexpr (std::is_same_v<To, From>) {
    return values;
  } else {
    pack<To, Size> converted{};
    GPUKIT_UNROLL
    for (int index = 0; index < Size; ++index) {
      if (part.has(index)) converted.set(index, detail::convert<To>(values[index]));
    }
    return converted;
  }
}

/// A pack at any element's address, read as the two aligned packs that it straddles. Loading and joining are separate
/// steps, so that a thread can have several in flight.
template <class T, int Size>
class straddling_pack {
 public:
  /// Reads only packs that hold some of `part`, which is not empty, and nothing outside `readable`.
  GPUKIT_DEVICE void load(const T* first, pack_part part, readable_range<T> readable) {
    shift_ = detail::misalignment(first, Size);
    if (Size == 1 || readable.has(first - shift_, 2 * Size)) {
      if (shift_ + part.begin < Size) low_ = detail::load_pack<Size>(first - shift_);
      if (Size > 1 && shift_ + part.end > Size) high_ = detail::load_pack<Size>(first - shift_ + Size);
    } else {
      low_ = detail::load_part<Size>(first, part);
      shift_ = 0;
    }
  }

  [[nodiscard]] GPUKIT_DEVICE pack<T, Size> joined() const {
    pack<T, Size> result = low_;
    if constexpr (Size > 1) {
      if (shift_ == 0) return result;
      constexpr int count = pack<T, Size>::word_count;
      const int bytes = shift_ * int{sizeof(T)};
      std::uint32_t words[2 * count];
      GPUKIT_UNROLL
      for (int word = 0; word < 2 * count; ++word) words[word] = (word < count ? low_ : high_).words[word % count];
      // Registers cannot be indexed, so whole words move by one power of two at a time.
      GPUKIT_UNROLL
      for (int step = count / 2; step > 0; step /= 2) {
        GPUKIT_UNROLL
        for (int word = 0; word < count + step; ++word) {
          words[word] = (bytes & 4 * step) != 0 ? words[word + step] : words[word];
        }
      }
      GPUKIT_UNROLL
      for (int word = 0; word < count; ++word) {
        const std::uint64_t pair = std::uint64_t{words[word + 1]} << 32 | words[word];
        result.words[word] = static_cast<std::uint32_t>(pair >> (bytes & 3) * 8);
      }
    }
    return result;
  }

 private:
  pack<T, Size> low_{};
  pack<T, Size> high_{};
  int shift_ = 0;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
