// Brings the tiles of one operand from global into shared memory, step by step along K.
#pragma once

#include <cstdint>
#include <gpukit/arch/async_copy.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/warp/atom.hpp>
#include <type_traits>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The threads share a tile out in chunks of one vector access. Each keeps its place within a line, and takes one line
/// in each pass. What lies outside the matrix arrives as zeros.
template <class Vendor, class Input, int Extent, int Depth, bool KMajor, int Threads, bool Asynchronous>
class tile_loader {
 public:
  /// `from` is A, or B transposed, and starts at the first tile's corner.
  template <layout Layout>
  GPUKIT_DEVICE explicit tile_loader(matrix_view<const Input, Layout> from)
      : line_(static_cast<int>(threadIdx.x / chunks_per_line)),
        along_(static_cast<int>(threadIdx.x % chunks_per_line * chunk)),
        extent_(static_cast<int>(smaller(from.rows, Extent))),
        is_aligned_(is_aligned(from.data, sizeof(chunk_type)) && from.leading_dimension % chunk == 0),
        pitch_(from.leading_dimension),
        next_(from.data + line_ * pitch_ + along_) {}

  /// Starts on the next tile, of which `depth` along K lies inside the matrix. Nobody may still be reading `to`.
  template <class Tile>
  GPUKIT_DEVICE void start(Tile& to, int depth) {
    const int lines_inside = KMajor ? extent_ : depth;
    const int length_inside = (KMajor ? depth : extent_) - along_;
    if constexpr (Asynchronous) {
      if (is_aligned_ && extent_ == Extent && depth == Depth) {
        copy_whole_tile(to);
      } else {
        copy_any_tile(to, lines_inside, length_inside);
      }
    } else {
      is_holding_ = is_aligned_ && (length_inside >= chunk || length_inside <= 0);
      if (is_holding_) {
        hold_chunks(length_inside > 0 ? lines_inside : 0);
      } else {
        copy_any_tile(to, lines_inside, length_inside);
      }
    }
    next_ += KMajor ? Depth : Depth * pitch_;
  }

  /// Stores what `start` left in registers. Asynchronous copies need their wait instead.
  template <class Tile>
  GPUKIT_DEVICE void finish(Tile& to) const {
    if constexpr (!Asynchronous) {
      if (!is_holding_) return;
      GPUKIT_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        if (takes_part(pass)) store(to, line_of(pass), held_[pass]);
      }
    }
  }

 private:
  static constexpr int lines = KMajor ? Extent : Depth;
  static constexpr int line_length = KMajor ? Depth : Extent;
  static constexpr int widest_chunk = 16 / sizeof(Input);
  static constexpr int preferred_chunk = smaller(pack_size<Vendor, Input>, widest_chunk);
  static constexpr int chunk = line_length / preferred_chunk <= Threads ? preferred_chunk : widest_chunk;
  static constexpr int chunks_per_line = line_length / chunk;
  static_assert(line_length % chunk == 0, "gpukit: the sides of a gemm_tile must be multiples of 16 bytes");
  static_assert(chunks_per_line <= Threads, "gpukit: this gemm_tile has too few threads to load one of its lines");
  static constexpr int lines_per_pass = Threads / chunks_per_line;
  static constexpr int passes = ceil_div(lines, lines_per_pass);

  using chunk_type = pack<Input, chunk>;

  [[nodiscard]] GPUKIT_DEVICE int line_of(int pass) const { return line_ + pass * lines_per_pass; }

  [[nodiscard]] GPUKIT_DEVICE bool takes_part(int pass) const {
    return (Threads % chunks_per_line == 0 || line_ < lines_per_pass) &&
           (lines % lines_per_pass == 0 || line_of(pass) < lines);
  }

  template <class Tile>
  GPUKIT_DEVICE auto* place(Tile& tile, int line, int element = 0) const {
    return KMajor ? tile.at(line, along_ + element) : tile.at(along_ + element, line);
  }

  template <class Tile>
  GPUKIT_DEVICE void store(Tile& to, int line, const chunk_type& values) const {
    using stored = typename Tile::value_type;
    if constexpr (Tile::is_k_major == KMajor && std::is_same_v<stored, Input>) {
      detail::store_pack(place(to, line), values);
    } else {
      GPUKIT_UNROLL
      for (int i = 0; i < chunk; ++i) *place(to, line, i) = detail::convert<stored>(values[i]);
    }
  }

  template <class Tile>
  GPUKIT_DEVICE void copy_whole_tile(Tile& to) const {
    const Input* from = next_;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass, from += lines_per_pass * pitch_) {
      if (takes_part(pass)) detail::start_async_copy<Vendor, sizeof(chunk_type)>(place(to, line_of(pass)), from);
    }
  }

  GPUKIT_DEVICE void hold_chunks(int lines_inside) {
    const Input* from = next_;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass, from += lines_per_pass * pitch_) {
      held_[pass] = line_of(pass) < lines_inside ? detail::load_pack<chunk>(from) : chunk_type{};
    }
  }

  /// Edges and unaligned lines. Not unrolled: it is compiled into every kernel, and most calls never come here.
  template <class Tile>
  GPUKIT_DEVICE void copy_any_tile(Tile& to, int lines_inside, int length_inside) const {
    const Input* from = next_;
    GPUKIT_NO_UNROLL
    for (int pass = 0; pass < passes && takes_part(pass); ++pass, from += lines_per_pass * pitch_) {
      const int line = line_of(pass);
      const int count = line < lines_inside ? larger(smaller(length_inside, chunk), 0) : 0;
      if constexpr (Asynchronous) {
        if (is_aligned_) {
          detail::start_async_copy<Vendor, sizeof(chunk_type)>(place(to, line), from, count * int{sizeof(Input)});
          continue;
        }
      }
      chunk_type values{};
      GPUKIT_UNROLL
      for (int i = 0; i < chunk; ++i) {
        if (i < count) values.set(i, from[i]);
      }
      store(to, line, values);
    }
  }

  int line_;
  int along_;
  int extent_;
  bool is_aligned_;
  bool is_holding_ = false;
  std::int64_t pitch_;
  const Input* next_;
  chunk_type held_[Asynchronous ? 1 : passes]{};
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
