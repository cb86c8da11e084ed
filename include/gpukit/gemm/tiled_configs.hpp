// The configs in which the tiled kernel is compiled. Each costs every user of its type compile time, so there are few.
#pragma once

#include <array>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/tiled_kernel.hpp>
#include <type_traits>

namespace gpukit::detail {

/// A config with what the planner is told of it. `Rate` is in multiply-adds for each clock of an SM: an
/// H100's, or an estimate for the matrix cores.
template <gemm_kernel Kernel, class Config, int Rate>
struct rated_config {
  using config = Config;

  template <class Input>
  static constexpr tiled_variant describe() {
    constexpr layout rows = layout::row_major;
    constexpr layout columns = layout::col_major;
    constexpr std::size_t shared_bytes =
        larger(larger(Config::template shared_bytes<rows, rows>, Config::template shared_bytes<rows, columns>),
               larger(Config::template shared_bytes<columns, rows>, Config::template shared_bytes<columns, columns>));
    using tile = typename Config::tile;
    constexpr bool is_tf32 = Kernel == gemm_kernel::mma_sync && std::is_same_v<Input, float>;
    return {Kernel,       tile::m,        tile::n, tile::k, Config::atom::min_architecture,
            shared_bytes, Config::blocks, Rate,    is_tf32};
  }
};

template <class... Configs>
struct config_list {
  template <class... More>
  constexpr config_list<Configs..., More...> operator+(config_list<More...> /*more*/) const {
    return {};
  }
};

template <class Vendor, class Input, int Oldest = oldest_served_architecture>
struct tiled_configs {
  static constexpr element_kind kind = element_traits<Input>::kind;
  static constexpr bool is_16_bit = is_16_bit_float<Input>;
  static constexpr int bytes = sizeof(Input);

  using fma = warp::fma_atom<Vendor, Input>;
  using wmma = warp::wmma_atom<Vendor, Input>;
  using mma_sync = warp::mma_sync_atom<Vendor, Input>;
  using matrix_core = warp::matrix_core_atom<Vendor, Input>;

  template <class Atom>
  static constexpr gemm_kernel kernel_of = std::is_same_v<Atom, fma>        ? gemm_kernel::fma
                                           : std::is_same_v<Atom, wmma>     ? gemm_kernel::wmma
                                           : std::is_same_v<Atom, mma_sync> ? gemm_kernel::mma_sync
                                                                            : gemm_kernel::matrix_core;

  /// A list of that one config, or an empty one where it is not `Wanted` or the vendor lacks the atom.
  template <class Atom, int M, int N, int K, int Threads, int Stages, int Blocks, int Rate, bool Wanted = true>
  using row = std::conditional_t<
      Wanted && Atom::is_supported,
      config_list<
          rated_config<kernel_of<Atom>, tiled_config<Vendor, Input, Atom, M, N, K, Threads, Stages, Blocks>, Rate>>,
      config_list<>>;

  template <class Atom>
  static constexpr bool is_on_every_chip = is_16_bit && Atom::is_supported && Atom::min_architecture <= Oldest;

  static constexpr int four_warps = Vendor::warp_size >= 64 ? 256 : 128;
  static constexpr int fma_depth = kind == element_kind::int8 ? 16 : 8;

  static constexpr int mma_rate = kind == element_kind::float32 ? 375 : 1900 / bytes;

  static constexpr auto all() {
    // clang-format off
    if constexpr (kind == element_kind::float64) {
      //         atom         M    N    K            threads     stages blocks rate
      return row<fma,         64,  64,  8,           four_warps, 2,     3,     40>{} +
             row<mma_sync,    64,  64,  16,          128,        3,     3,     125>{};
    } else {
      return row<fma,         64,  64,  16,          four_warps, 2,     4,     88, !is_on_every_chip<wmma>>{} +
             row<fma,         128, 128, fma_depth,   four_warps, 2,     2,     105, !wmma::is_supported>{} +
             row<wmma,        128, 128, 32,          128,        2,     2,     640, !is_on_every_chip<mma_sync>>{} +
             row<mma_sync,    128, 128, 64 / bytes,  128,        4,     2,     mma_rate, !is_16_bit || Oldest < 90>{} +
             row<mma_sync,    256, 128, 32,          256,        4,     1,     1020, is_16_bit>{} +
             row<matrix_core, 128, 128, 32,          256,        2,     1,     300>{};
    }
    // clang-format on
  }
};

/// A thread holds a total beside each sum, so its share of a tile is small. FP8 is widened on its way into shared
/// memory, which loses nothing: to bfloat16 for the matrix cores, some of which flush a subnormal half.
template <class Vendor, class Input>
constexpr auto scaled_tiled_configs() {
  using usual = tiled_configs<Vendor, std::conditional_t<is_float8<Input>, half, Input>>;
  using of_cores = tiled_configs<Vendor, std::conditional_t<is_float8<Input>, bfloat16, Input>>;
  using wmma = typename usual::wmma;
  using mma_sync = typename usual::mma_sync;
  // clang-format off
  //                                                           M    N    K                  threads            stages blocks rate
  return typename usual::template row<typename usual::fma,     64,  64,  16,                usual::four_warps, 2,     2,     70, !usual::template is_on_every_chip<wmma>>{} +
         typename usual::template row<wmma,                    128, 128, 32,                256,               2,     1,     300, !usual::template is_on_every_chip<mma_sync>>{} +
         typename usual::template row<mma_sync,                128, 128, 64 / usual::bytes, 256,               2,     1,     400>{} +
         typename of_cores::template row<typename of_cores::matrix_core, 128, 128, 32,      256,               2,     1,     200>{};
  // clang-format on
}

template <class Vendor, class Input, bool IsScaled>
constexpr auto tiled_configs_for() {
  if constexpr (IsScaled) {
    return detail::scaled_tiled_configs<Vendor, Input>();
  } else {
    return tiled_configs<Vendor, Input>::all();
  }
}

template <class Input, class... Rated>
constexpr std::array<tiled_variant, sizeof...(Rated)> describe_configs(config_list<Rated...> /*configs*/) {
  return {Rated::template describe<Input>()...};
}

template <class Vendor, class Input, bool IsScaled = false>
static constexpr auto tiled_variants() {
  return detail::describe_configs<Input>(detail::tiled_configs_for<Vendor, Input, IsScaled>());
}

template <class Vendor, class Problem, class... Rated>
static void launch_one_of(config_list<Rated...> /*configs*/, const Problem& problem, int variant, stream_ref stream) {
  const std::array launchers{&detail::launch_tiled_config<Vendor, typename Rated::config, Problem>...};
  launchers.at(variant)(problem, stream);
}

/// `variant` counts through tiled_variants. The numbers of tiles and of steps along K must fit an int.
template <class Vendor, class Problem>
static void launch_tiled(const Problem& problem, int variant, stream_ref stream) {
  detail::launch_one_of<Vendor>(detail::tiled_configs_for<Vendor, typename Problem::input, Problem::is_scaled>(),
                                problem, variant, stream);
}

}  // namespace gpukit::detail
