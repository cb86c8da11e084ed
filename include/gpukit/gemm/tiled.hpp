// The forms in which the tiled kernel is compiled. Each costs every user of its type compile time, so there are few.
#pragma once

#include <array>
#include <gpukit/gemm/plan.hpp>
#include <gpukit/gemm/tiled_kernel.hpp>
#include <type_traits>

namespace gpukit::detail {

/// A form with what the planner is told of it. `Rate` is in multiply-adds for each clock of a multiprocessor.
template <gemm_kernel Kernel, class Form, int Rate>
struct rated_form {
  using form = Form;

  template <class Input>
  static constexpr tiled_variant describe() {
    constexpr layout rows = layout::row_major;
    constexpr layout columns = layout::col_major;
    constexpr std::size_t shared_bytes =
        larger(larger(Form::template shared_bytes<rows, rows>, Form::template shared_bytes<rows, columns>),
               larger(Form::template shared_bytes<columns, rows>, Form::template shared_bytes<columns, columns>));
    using tile = typename Form::tile;
    constexpr bool is_tf32 = Kernel == gemm_kernel::mma_sync && std::is_same_v<Input, float>;
    return {Kernel, tile::m, tile::n, tile::k, Form::atom::min_architecture, shared_bytes, Form::blocks, Rate, is_tf32};
  }
};

template <class... Forms>
struct form_list {
  template <class... More>
  constexpr form_list<Forms..., More...> operator+(form_list<More...> /*more*/) const {
    return {};
  }
};

template <class Vendor, class Input>
struct tiled_forms {
  static constexpr int bytes = sizeof(Input);

  template <gemm_kernel Kernel, template <class, class> class Atom>
  struct with {
    template <int M, int N, int K, int Threads, int Stages, int Blocks, int Rate>
    using form = form_list<
        rated_form<Kernel, tiled_form<Vendor, Input, Atom<Vendor, Input>, M, N, K, Threads, Stages, Blocks>, Rate>>;
  };

  // The arguments are M, N, K, threads, stages, blocks, rate.

  static constexpr auto fma() {
    using fma = with<gemm_kernel::fma, warp::fma_atom>;
    using small = typename fma::template form<64, 64, bytes == 8 ? 8 : 16, 256, 2, 2, bytes == 8 ? 35 : 65>;
    if constexpr (bytes == 8 || warp::wmma_atom<Vendor, Input>::is_supported) {
      return small{};
    } else {
      return small{} + typename fma::template form<128, 128, bytes == 4 ? 8 : 16, 256, 2, 2, 95>{};
    }
  }

  static constexpr auto wmma() {
    if constexpr (warp::wmma_atom<Vendor, Input>::is_supported) {
      return typename with<gemm_kernel::wmma, warp::wmma_atom>::template form<128, 128, 32, 256, 2, 1, 550>{};
    } else {
      return form_list<>{};
    }
  }

  static constexpr auto mma_sync() {
    using mma = with<gemm_kernel::mma_sync, warp::mma_sync_atom>;
    if constexpr (!warp::mma_sync_atom<Vendor, Input>::is_supported) {
      return form_list<>{};
    } else if constexpr (bytes == 8) {
      return typename mma::template form<128, 64, 16, 128, 3, 2, 110>{};
    } else {
      return typename mma::template form<128, 128, 64 / bytes, 128, 4, 2, 1800 / bytes>{};
    }
  }

  static constexpr auto matrix_core() {
    if constexpr (warp::matrix_core_atom<Vendor, Input>::is_supported) {
      return typename with<gemm_kernel::matrix_core, warp::matrix_core_atom>::template form<128, 128, 32, 256, 2, 1,
                                                                                            300>{};
    } else {
      return form_list<>{};
    }
  }

  static constexpr auto all() { return fma() + wmma() + mma_sync() + matrix_core(); }
};

template <class Input, class... Rated>
constexpr std::array<tiled_variant, sizeof...(Rated)> describe_forms(form_list<Rated...> /*forms*/) {
  return {Rated::template describe<Input>()...};
}

template <class Vendor, class Input>
constexpr auto tiled_variants() {
  return detail::describe_forms<Input>(tiled_forms<Vendor, Input>::all());
}

template <class Vendor, class Problem, class... Rated>
static void launch_one_of(form_list<Rated...> /*forms*/, const Problem& problem, int variant, stream_ref stream) {
  const std::array launchers{&detail::launch_tiled_form<Vendor, typename Rated::form, Problem>...};
  launchers.at(variant)(problem, stream);
}

/// `variant` counts through tiled_variants. The numbers of tiles and of steps along K must fit an int.
template <class Vendor, class Problem>
static void launch_tiled(const Problem& problem, int variant, stream_ref stream) {
  detail::launch_one_of<Vendor>(tiled_forms<Vendor, typename Problem::input>::all(), problem, variant, stream);
}

}  // namespace gpukit::detail
