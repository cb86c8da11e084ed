// Brings the tiles of one operand from global into shared memory, step by step along K.
#pragma once

#include <gpukit/arch/async_copy.hpp>
#include <gpukit/compat/standard.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/tile/gather.hpp>
#include <gpukit/warp/atom.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

/// The threads share a tile out in chunks of one vector access. Each keeps its place within a line, and takes one line
/// in each pass. What lies outside the matrix arrives as zeros. If the tile `HasHalves`, the second half of its extent
/// comes from the same place in another matrix. Along a gathered side, the matrix starts with its source.
template <class Vendor, class Input, int Extent, int Depth, bool KMajor, int Threads, bool Asynchronous,
          bool HasHalves = false, class Gather = no_gather>
class tile_loader {
 public:
  using vendor = Vendor;
  static constexpr bool is_asynchronous = Asynchronous;
  static constexpr int step_depth = Depth;

  /// `from` is A, or B transposed, and starts at the first tile's corner. `second` is that corner in the other matrix.
  template <layout Layout>
  GPUKIT_DEVICE explicit tile_loader(matrix_view<const Input, Layout> from, const Input* second = nullptr,
                                     Gather gathered = {})
      : line_(static_cast<int>(threadIdx.x / chunks_per_line)),
        along_(static_cast<int>(threadIdx.x % chunks_per_line * chunk)),
        extent_(static_cast<int>(smaller(from.rows, part))),
        is_aligned_(!gathers_elements && detail::is_aligned(from.data, sizeof(chunk_type)) &&
                    from.leading_dimension % chunk == 0),
        pitch_(from.leading_dimension),
        next_(from.data + line_ * pitch_ + along_),
        gathered_(gathered) {
    static_assert(!HasHalves || KMajor || part % chunk == 0,
                  "gpukit: each half of a gemm_tile must be a multiple of 16 bytes");
    if constexpr (HasHalves) {
      const auto bytes = reinterpret_cast<std::uintptr_t>(second) - reinterpret_cast<std::uintptr_t>(from.data);
      is_aligned_ = is_aligned_ && detail::is_aligned(second, sizeof(chunk_type));
      to_second_half_ = static_cast<std::int64_t>(bytes) / std::int64_t{sizeof(Input)} - part * (KMajor ? pitch_ : 1);
    }
  }

  /// Whether a tile with all its depth inside the matrix is `Whole`: aligned, and in need of no checks.
  [[nodiscard]] GPUKIT_DEVICE bool has_whole_tiles() const { return is_aligned_ && extent_ == part; }

  /// Comes before each `copy` that is not asynchronous, and gets the chunks on their way into registers.
  /// `depth` is how much of the tile's K lies inside the matrix.
  template <bool Whole>
  GPUKIT_DEVICE void prefetch(int depth) {
    is_holding_ = Whole || (is_aligned_ && !is_cut(depth));
    if (!is_holding_) return;
    const Input* from = next_;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass, from += lines_per_pass * pitch_) {
      const bool is_inside = Whole ? takes_part(pass) : count_inside(pass, depth) > 0;
      held_[pass] = is_inside ? detail::load_pack<chunk>(locate(from, pass)) : chunk_type{};
    }
  }

  /// Writes the next tile, or if asynchronous starts to. Nobody may still be reading `to`.
  template <bool Whole, class Tile>
  GPUKIT_DEVICE void copy(Tile& to, int depth, bool is_last) {
    // In the last tile a cut chunk may end the allocation, where compute-sanitizer objects to copying part of one.
    if (Whole || (Asynchronous ? is_aligned_ && !(is_last && is_cut(depth)) : is_holding_)) {
      copy_chunks<Whole>(to, depth);
    } else {
      copy_elements(to, depth);
    }
    advance();
  }

  GPUKIT_DEVICE static constexpr int count_passes() { return passes; }

  /// An asynchronous `copy` of a whole tile, in parts: this for each pass, and then `advance`.
  template <class Tile>
  GPUKIT_DEVICE void start_pass(Tile& to, int pass) {
    in_pass_ = pass == 0 ? next_ : in_pass_ + lines_per_pass * pitch_;
    if (!takes_part(pass)) return;
    // Every eighth line is laid out alike.
    const int lines_on = pass * lines_per_pass;
    detail::start_async_copy<Vendor, sizeof(chunk_type)>(
        place(to, line_ + lines_on % 8) + lines_on / 8 * 8 * Tile::pitch, locate(in_pass_, pass));
  }

  GPUKIT_DEVICE void advance() {
    if constexpr (Gather::side == gemm_side::k) {
      gathered_ = gathered_.from(0, Depth);
    } else {
      next_ += KMajor ? Depth : Depth * pitch_;
    }
  }

 private:
  static constexpr int part = HasHalves ? Extent / 2 : Extent;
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

  static constexpr bool gathers_elements = Gather::side == (KMajor ? gemm_side::k : gemm_side::outer);

  using chunk_type = pack<Input, chunk>;

  [[nodiscard]] GPUKIT_DEVICE int line_of(int pass) const { return line_ + pass * lines_per_pass; }

  /// A place along the tile's extent as one in its matrix.
  GPUKIT_DEVICE static int in_matrix(int index) { return HasHalves && index >= part ? index - part : index; }

  /// An element of the thread's chunk, which would start at `from` in one matrix that is not gathered.
  [[nodiscard]] GPUKIT_DEVICE const Input* locate(const Input* from, int pass, int element = 0) const {
    if constexpr (gathers_elements) {
      return from + (gathered_[along_ + element] - along_);
    } else if constexpr (Gather::side != gemm_side::none) {
      return from + (gathered_[line_of(pass)] - line_of(pass)) * pitch_ + element;
    } else {
      return (HasHalves && (KMajor ? line_of(pass) : along_) >= part ? from + to_second_half_ : from) + element;
    }
  }

  [[nodiscard]] GPUKIT_DEVICE bool takes_part(int pass) const {
    return (Threads % chunks_per_line == 0 || line_ < lines_per_pass) &&
           (lines % lines_per_pass == 0 || line_of(pass) < lines);
  }

  [[nodiscard]] GPUKIT_DEVICE int length_inside(int depth) const {
    return KMajor ? depth - along_ : extent_ - in_matrix(along_);
  }

  [[nodiscard]] GPUKIT_DEVICE bool is_cut(int depth) const {
    const int length = length_inside(depth);
    return length < chunk && length > 0;
  }

  /// How many elements of this thread's chunk lie inside the matrix.
  [[nodiscard]] GPUKIT_DEVICE int count_inside(int pass, int depth) const {
    const bool has_line = KMajor ? in_matrix(line_of(pass)) < extent_ : line_of(pass) < depth;
    return has_line ? larger(smaller(length_inside(depth), chunk), 0) : 0;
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
    } else if constexpr (Tile::is_k_major == KMajor && is_16_bit_float<stored>) {
      constexpr int size = smaller(chunk, 8);
      GPUKIT_UNROLL
      for (int first = 0; first < chunk; first += size) {
        pack<stored, size> widened{};
        GPUKIT_UNROLL
        for (int i = 0; i < size; ++i) widened.set(i, detail::convert<stored>(values[first + i]));
        detail::store_pack(place(to, line, first), widened);
      }
    } else {
      GPUKIT_UNROLL
      for (int i = 0; i < chunk; ++i) *place(to, line, i) = detail::convert<stored>(values[i]);
    }
  }

  template <bool Whole, class Tile>
  GPUKIT_DEVICE void copy_chunks(Tile& to, [[maybe_unused]] int depth) const {
    [[maybe_unused]] const Input* from = next_;
    GPUKIT_UNROLL
    for (int pass = 0; pass < passes; ++pass, from += lines_per_pass * pitch_) {
      if (!takes_part(pass)) break;
      if constexpr (Asynchronous) {
        const int bytes = (Whole ? chunk : count_inside(pass, depth)) * int{sizeof(Input)};
        detail::start_async_copy<Vendor, sizeof(chunk_type)>(place(to, line_of(pass)), locate(from, pass), bytes);
      } else {
        store(to, line_of(pass), held_[pass]);
      }
    }
  }

  /// Loads unaligned lines, and chunks that an edge cuts. Every kernel holds this and few calls come here, so it is
  /// unrolled only as far as keeps some loads in flight.
  template <class Tile>
  GPUKIT_DEVICE void copy_elements(Tile& to, int depth) const {
    constexpr int group = smaller(larger(16 / chunk, 1), passes);
    const Input* from = next_;
    GPUKIT_NO_UNROLL
    for (int first = 0; first < passes; first += group) {
      Input elements[group][chunk];
      GPUKIT_UNROLL
      for (int pass = 0; pass < group; ++pass, from += lines_per_pass * pitch_) {
        const int count = count_inside(first + pass, depth);
        GPUKIT_UNROLL
        for (int i = 0; i < chunk; ++i) elements[pass][i] = i < count ? *locate(from, first + pass, i) : Input{};
      }
      GPUKIT_UNROLL
      for (int pass = 0; pass < group; ++pass) {
        chunk_type values{};
        GPUKIT_UNROLL
        for (int i = 0; i < chunk; ++i) values.set(i, elements[pass][i]);
        if ((passes % group == 0 || first + pass < passes) && takes_part(first + pass)) {
          store(to, line_of(first + pass), values);
        }
      }
    }
  }

  int line_;
  int along_;
  int extent_;
  bool is_aligned_;
  bool is_holding_ = false;
  std::int64_t pitch_;
  const Input* next_;
  const Input* in_pass_ = nullptr;
  Gather gathered_;
  std::int64_t to_second_half_ = 0;
  chunk_type held_[Asynchronous ? 1 : passes]{};
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
