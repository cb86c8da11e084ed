// A tile of a matrix product, for use inside a kernel.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/compat/standard.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime/if_available.hpp>
#include <gpukit/runtime/warp_rule.hpp>
#include <gpukit/tile/feed.hpp>
#include <gpukit/tile/loader.hpp>
#include <gpukit/warp/default_atom.hpp>

namespace gpukit {
namespace detail {

struct tile_shape {
  int m;
  int n;
};

/// One warp's share of a tile. Halving the longer side keeps it near square, which reads the least shared memory.
GPUKIT_HOST_DEVICE constexpr tile_shape share_among_warps(tile_shape tile, tile_shape atom, int warps) {
  for (; warps > 1; warps /= 2) {
    const bool m_divides = tile.m % (2 * atom.m) == 0;
    const bool n_divides = tile.n % (2 * atom.n) == 0;
    (m_divides && (tile.m >= tile.n || !n_divides) ? tile.m : tile.n) /= 2;
  }
  return tile;
}

/// Gives the library's own kernel the product with gathered operands.
struct tile_access {
  template <bool HasHalves, class Tile, class... Arguments>
  GPUKIT_DEVICE static void multiply_add(Tile& tile, Arguments&&... arguments) {
    tile.template multiply_add_all<HasHalves>(arguments...);
  }
};

}  // namespace detail

namespace block {
inline namespace GPUKIT_RUNTIME {

/// `M` by `N` sums in the registers of a block of `Threads` threads along x. They start at zero, and products are added
/// to them `K` deep at a time. Every thread of the block makes each call, with the same arguments.
template <class Vendor, class Input, int M, int N, int K, int Threads = 256,
          class Atom = warp::default_atom<Vendor, Input>>
class gemm_tile : detail::warp_rule<Vendor> {
  static constexpr int warps = Threads / Vendor::warp_size;
  static constexpr detail::tile_shape share = detail::share_among_warps({M, N}, {Atom::m, Atom::n}, warps);
  static constexpr int atoms_down = share.m / Atom::m;
  static constexpr int atoms_across = share.n / Atom::n;
  static constexpr int warps_across = N / share.n;

  static_assert(Atom::is_supported, "gpukit: this vendor has no such atom for this input type");
  static_assert(Threads <= Vendor::max_block_size, "gpukit: the block is over this vendor's limit");
  static_assert(warps > 0 && Threads % Vendor::warp_size == 0 && (warps & (warps - 1)) == 0,
                "gpukit: a gemm_tile's threads must be a power of two of warps");
  static_assert(atoms_down * Atom::m * atoms_across * Atom::n * warps == M * N && K > 0 && K % Atom::k == 0,
                "gpukit: this gemm_tile does not divide into whole atoms for each warp");

  template <int Extent, bool KMajor, bool Asynchronous, bool HasHalves = false, class Source = Input,
            class Gather = detail::no_gather>
  using loader = detail::tile_loader<Vendor, Source, Extent, K, KMajor, Threads, Asynchronous, HasHalves, Gather>;

  template <layout Layout>
  using a_storage = typename Atom::template operand_tile<M, K, Layout == layout::row_major>;
  template <layout Layout>
  using b_storage = typename Atom::template operand_tile<N, K, Layout == layout::col_major>;

  /// `IsA` tells a tile of A, which is M by K, from one of B, which is K by N.
  template <bool IsA, layout Layout>
  class operand {
   public:
    /// Copies the top left corner of `from`, in global memory, with zeros where `from` is smaller than the tile.
    GPUKIT_DEVICE void load(matrix_view<const Input, Layout> from) {
      const auto depth = static_cast<int>(detail::smaller(outer_by_k(from).columns, K));
      loader<extent, is_k_major, false> source(outer_by_k(from));
      source.template prefetch<false>(depth);
      source.template copy<false>(tile_, depth, true);
    }

    /// Writes one element. Unlike the other calls, any one thread may make it.
    GPUKIT_DEVICE void set(int row, int column, Input value) {
      *(IsA ? tile_.at(row, column) : tile_.at(column, row)) = detail::convert<typename storage::value_type>(value);
    }

   private:
    friend gemm_tile;
    static constexpr int extent = IsA ? M : N;
    static constexpr bool is_k_major = IsA == (Layout == layout::row_major);
    using storage = typename Atom::template operand_tile<extent, K, is_k_major>;

    GPUKIT_DEVICE static auto outer_by_k(matrix_view<const Input, Layout> view) {
      if constexpr (IsA) {
        return view;
      } else {
        return gpukit::transposed(view);
      }
    }

    storage tile_;
  };

 public:
  using accumulator = typename Atom::accumulator;
  static constexpr int m = M;
  static constexpr int n = N;
  static constexpr int k = K;
  static constexpr int threads = Threads;
  /// A warp's sums lie within this many rows, from `first_warp_row()` on.
  static constexpr int warp_rows = share.m;

  // These live in shared memory. `Layout` is that of the matrix which they are loaded from.
  template <layout Layout = layout::row_major>
  using a_tile = operand<true, Layout>;
  template <layout Layout = layout::row_major>
  using b_tile = operand<false, Layout>;

  /// Shared memory for a whole product. More than two stages pay only where copies are asynchronous.
  template <layout LayoutA = layout::row_major, layout LayoutB = layout::row_major, int Stages = 2>
  struct pipeline {
    static_assert(Stages >= 2, "gpukit: a pipeline needs at least two stages");
    a_storage<LayoutA> a[Stages];
    b_storage<LayoutB> b[Stages];
  };

  /// Adds the product of two tiles. The caller puts a barrier between writing them and this, and before the next write.
  template <layout LayoutA, layout LayoutB>
  GPUKIT_DEVICE void multiply_add(const a_tile<LayoutA>& a, const b_tile<LayoutB>& b) {
    GPUKIT_UNROLL
    for (int depth = 0; depth < K; depth += Atom::k) add(load_slice(a.tile_, b.tile_, depth));
  }

  /// Adds the top left corner of A·B, for matrices in global memory of any size and alignment. Loads run ahead of the
  /// arithmetic. Nobody may be using `memory` on entry; on return it is free again. A and B may also be FP8, which is
  /// converted on its way.
  template <layout LayoutA, layout LayoutB, int Stages, class A = const Input, class B = const Input>
  GPUKIT_DEVICE void multiply_add(matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b,
                                  pipeline<LayoutA, LayoutB, Stages>& memory) {
    multiply_add_all<false>(a.as_const(), b.as_const(), b.as_const().data, memory);
  }

  /// The same for two products at once. The left half of the tile gets A·B. The right half gets A times the matrix at
  /// `second_b`, which has the shape and the leading dimension of B.
  template <layout LayoutA, layout LayoutB, int Stages, class A = const Input, class B = const Input>
  GPUKIT_DEVICE void multiply_add(matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b,
                                  detail::same_as<const B*> second_b, pipeline<LayoutA, LayoutB, Stages>& memory) {
    multiply_add_all<true>(a.as_const(), b.as_const(), second_b, memory);
  }

  /// Calls `visit(row, column, sum)` for each sum that this thread holds. `sum` is a reference that it may change.
  /// A whole warp may make this call without the others.
  template <class Visit>
  GPUKIT_DEVICE void for_each(const Visit& visit) {
    GPUKIT_UNROLL
    for (int i = 0; i < atoms_down; ++i) {
      GPUKIT_UNROLL
      for (int j = 0; j < atoms_across; ++j) {
        Atom::for_each(sums_[i][j], lane(), [&](int row, int column, accumulator& sum) {
          visit(first_warp_row() + i * Atom::m + row, first_warp_column() + j * Atom::n + column, sum);
        });
      }
    }
  }

  /// Converts the sums and writes them to the top left corner of `to`, as far as it reaches.
  template <class Output, layout Layout>
  GPUKIT_DEVICE void store(matrix_view<Output, Layout> to) {
    for_each([&](int row, int column, accumulator sum) {
      if (row < to.rows && column < to.columns) to(row, column) = detail::convert<Output>(sum);
    });
  }

  GPUKIT_DEVICE static int first_warp_row() { return static_cast<int>(warp_index() / warps_across * share.m); }

 private:
  friend detail::tile_access;

  GPUKIT_DEVICE static unsigned warp_index() { return threadIdx.x / Vendor::warp_size; }
  GPUKIT_DEVICE static int lane() { return static_cast<int>(threadIdx.x % Vendor::warp_size); }
  GPUKIT_DEVICE static int first_warp_column() { return static_cast<int>(warp_index() % warps_across * share.n); }

  /// A warp's fragments for one atom's depth.
  template <class A, class B>
  struct fragments {
    A a[atoms_down];
    B b[atoms_across];
  };

  template <class TileA, class TileB>
  GPUKIT_DEVICE static auto load_slice(const TileA& a, const TileB& b, int depth) {
    static_assert(Atom::is_in_this_pass || sizeof(a) == 0, "gpukit: the architecture being built for lacks this atom");
    fragments<decltype(Atom::load_a(a, 0, 0, 0)), decltype(Atom::load_b(b, 0, 0, 0))> slice;
    GPUKIT_UNROLL
    for (int i = 0; i < atoms_down; ++i) slice.a[i] = Atom::load_a(a, first_warp_row() + i * Atom::m, depth, lane());
    GPUKIT_UNROLL
    for (int j = 0; j < atoms_across; ++j) {
      slice.b[j] = Atom::load_b(b, first_warp_column() + j * Atom::n, depth, lane());
    }
    return slice;
  }

  /// Calls `between(turn)` after each atom.
  template <class Slice, class Between>
  GPUKIT_DEVICE void add(const Slice& slice, const Between& between) {
    GPUKIT_UNROLL
    for (int i = 0; i < atoms_down; ++i) {
      GPUKIT_UNROLL
      for (int turn = 0; turn < atoms_across; ++turn) {
        const int j = i % 2 == 0 ? turn : atoms_across - 1 - turn;  // a zigzag reuses the last fragment
        Atom::multiply_add(sums_[i][j], slice.a[i], slice.b[j]);
        between(i * atoms_across + turn);
      }
    }
  }

  template <class Slice>
  GPUKIT_DEVICE void add(const Slice& slice) {
    add(slice, [](int /*turn*/) {});
  }

  template <bool HasHalves, class A, layout LayoutA, class B, layout LayoutB, int Stages, class OfA = detail::no_gather,
            class OfB = detail::no_gather>
  GPUKIT_DEVICE void multiply_add_all(matrix_view<const A, LayoutA> a, matrix_view<const B, LayoutB> b,
                                      const B* second_b, pipeline<LayoutA, LayoutB, Stages>& memory, OfA of_a = {},
                                      OfB of_b = {}) {
    constexpr bool converts = !std::is_same_v<A, Input> || !std::is_same_v<B, Input>;
    static_assert(!converts || (detail::is_float8<A> && detail::is_float8<B> && !std::is_integral_v<Input>),
                  "gpukit: A and B have the gemm_tile's input type, or both are FP8");
    if (a.columns == 0) return;
    constexpr bool is_asynchronous = Atom::copies_asynchronously && !converts;
    using a_loader = loader<M, LayoutA == layout::row_major, is_asynchronous, false, A, OfA>;
    using b_loader = loader<N, LayoutB == layout::col_major, is_asynchronous, HasHalves, B, OfB>;
    detail::tile_feed<a_loader, b_loader, a_storage<LayoutA>, b_storage<LayoutB>, Stages> feed(
        a_loader(a, nullptr, of_a), b_loader(gpukit::transposed(b), second_b, of_b), memory.a, memory.b, a.columns);
    auto slice = load_slice(feed.a(), feed.b(), 0);
    // The first loop has no branches, so its loads mingle with the arithmetic.
    int step = 0;
    GPUKIT_NO_UNROLL
    for (const int end = feed.whole_steps(); step < end; ++step) {
      if constexpr (is_asynchronous && K > Atom::k && atoms_down * atoms_across > atoms_down + atoms_across) {
        run_interleaved_step(feed, step, slice);
      } else {
        run_step<true>(feed, step, slice);
      }
    }
    GPUKIT_NO_UNROLL
    for (; step < feed.steps(); ++step) run_step<false>(feed, step, slice);
    __syncthreads();
  }

  /// Fragments are read one slice ahead of their use, across the barrier too.
  template <bool Whole, class Feed, class Slice>
  GPUKIT_DEVICE void run_step(Feed& feed, int step, Slice& slice) {
    feed.template begin_step<Whole>(step);
    GPUKIT_UNROLL
    for (int depth = Atom::k; depth <= K; depth += Atom::k) {
      if (depth == K) feed.template end_step<Whole>(step);
      const Slice next = load_slice(feed.a(), feed.b(), depth % K);
      add(slice);
      slice = next;
    }
  }

  /// The same for a whole step, with one load or copy after each atom. In a bunch they would hold the warp up, and with
  /// it the tensor cores.
  template <class Feed, class Slice>
  GPUKIT_DEVICE void run_interleaved_step(Feed& feed, int step, Slice& slice) {
    constexpr int slices = K / Atom::k;
    constexpr int loads = atoms_down + atoms_across;
    constexpr int copies = atoms_down * atoms_across - loads;
    GPUKIT_UNROLL
    for (int number = 0; number < slices; ++number) {
      const bool is_last = number == slices - 1;
      if (is_last) feed.template end_step<true>(step);
      const int depth = is_last ? 0 : (number + 1) * Atom::k;
      Slice next;
      add(slice, [&](int turn) {
        if (turn < atoms_across) {
          next.b[turn] = Atom::load_b(feed.b(), first_warp_column() + turn * Atom::n, depth, lane());
        } else if (const int i = turn - atoms_across; i < atoms_down) {
          next.a[i] = Atom::load_a(feed.a(), first_warp_row() + i * Atom::m, depth, lane());
        } else if (!is_last) {
          feed.begin_part(number * copies + turn - loads, (slices - 1) * copies);
        }
      });
      slice = next;
    }
  }

  typename Atom::sums sums_[atoms_down][atoms_across]{};
};

}  // namespace GPUKIT_RUNTIME
}  // namespace block
}  // namespace gpukit

#include <gpukit/compat/pop.inc>
