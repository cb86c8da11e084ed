// The one step that turns sums into elements of D. Every kernel and store path ends with it.
#pragma once

#include <cstdint>
#include <gpukit/arch/rounding.hpp>
#include <gpukit/gemm/problem/problem.hpp>
#include <type_traits>

namespace gpukit::detail {

enum class beta_is : std::uint8_t { zero, not_zero, unknown };

template <beta_is Beta, class Result>
GPUKIT_DEVICE bool reads_c(const Result& result) {
  return Beta == beta_is::unknown ? result.reads_c() : Beta == beta_is::not_zero;
}

/// Calls `use(std::integral_constant<beta_is>)`, so that a store path is straight code for each kind of beta. A jump
/// over code that is not needed costs a short kernel a hundred clocks. But a user's functor is not worth compiling
/// twice.
template <class Result, class Use>
GPUKIT_DEVICE void with_kind_of_beta(const Result& result, const Use& use) {
  if constexpr (Result::has_epilogue || Result::is_gated) {
    use(std::integral_constant<beta_is, beta_is::unknown>{});
  } else if (result.beta_is_zero) {
    use(std::integral_constant<beta_is, beta_is::zero>{});
  } else {
    use(std::integral_constant<beta_is, beta_is::not_zero>{});
  }
}

/// The `Width` elements of C at `from`, which is aligned to them. As in BLAS, C is not read when beta is 0: it may hold
/// NaN.
template <int Width, beta_is Beta = beta_is::unknown, class Result>
GPUKIT_DEVICE auto read_c(const Result& result, const typename Result::output* from) {
  return detail::reads_c<Beta>(result) ? detail::load_pack<Width>(from) : pack<typename Result::output, Width>{};
}

/// Neighbours in a row of D, of which only the first `count` exist. The epilogue sees no others.
template <int Width>
struct column_run {
  static constexpr int width = Width;
  /// With a gate, the sums of this many elements lie together, and those of their second product follow them.
  static constexpr int group = Width;
  // A store path that can rule these out saves the code for them.
  static constexpr bool may_have_folded_columns = true;
  static constexpr bool may_have_zero_alpha = true;
  static constexpr bool alpha_is_one = false;

  GPUKIT_DEVICE position operator[](int index) const { return {first.row, first.column + index, first.batch}; }

  position first;
  int count = Width;
};

/// epilogue(alpha·gate(sums) + beta·c), rounded once. `places` says where the elements lie, as a column_run does.
/// `get_c()` gives their pack of C, and is called only if beta is not 0.
template <beta_is Beta = beta_is::unknown, class Result, class Places, class GetC>
GPUKIT_DEVICE auto finish(const Result& result, const typename Result::accumulator* sums, const Places& places,
                          const GetC& get_c) {
  using sum = typename Result::accumulator;
  constexpr int width = Places::width;
  sum values[width];
  GPUKIT_UNROLL
  for (int i = 0; i < width; ++i) {
    if constexpr (Result::is_gated) {
      const sum* const pair = &sums[i + i / Places::group * Places::group];
      auto gate = result.gate;
      const bool is_wanted = i < places.count && (!Places::may_have_zero_alpha || result.alpha != sum{0});
      values[i] = is_wanted ? detail::as_sum<sum>(detail::passed_on<sum>(gate(pair[0], pair[Places::group]))) : 0;
    } else {
      values[i] = sums[i];
    }
  }
  const sum alpha = Places::alpha_is_one ? sum{1} : result.alpha;
  // Each branch does all of its own work, since values that were live across it would need registers of their own.
  if (detail::reads_c<Beta>(result)) {
    const pack<typename Result::output, width> c = get_c();
    GPUKIT_UNROLL
    for (int i = 0; i < width; ++i) {
      const sum added = op::multiplies{}(result.beta, detail::convert<sum>(c[i]));
      values[i] = op::plus{}(op::multiplies{}(alpha, values[i]), added);
    }
    if constexpr (!Result::has_epilogue) return detail::rounded_pack<typename Result::output, width>(values);
  } else {
    GPUKIT_UNROLL
    for (sum& value : values) value = op::multiplies{}(alpha, value);
  }
  if constexpr (Result::has_epilogue) {
    GPUKIT_UNROLL
    for (int i = 0; i < width; ++i) {
      if (i >= places.count) break;
      const position callers = result.fold.template unfold<Places::may_have_folded_columns>(places[i]);
      values[i] = detail::as_sum<sum>(detail::apply_step<sum>(result.epilogue, values[i], callers));
    }
  }
  return detail::rounded_pack<typename Result::output, width>(values);
}

/// C and D from one of their elements on, which is the first of a tile.
template <class Result>
class output_corner {
 public:
  using output = typename Result::output;

  GPUKIT_DEVICE output_corner(const Result& result, std::int64_t row, std::int64_t column, int batch, int outer_batch)
      : result_(result),
        row_(row),
        column_(column),
        batch_(batch),
        outer_batch_(outer_batch),
        d_(result.d.data + result.d.offset(row, column, batch, outer_batch)) {}

  [[nodiscard]] GPUKIT_DEVICE const output* c(int row, int column) const {
    return result_.c.data + result_.c.offset(row_, column_, batch_, outer_batch_) + result_.c.offset(row, column);
  }
  [[nodiscard]] GPUKIT_DEVICE output* d(int row, int column) const { return d_ + result_.d.offset(row, column); }

  /// Finishes one element from its sum for each product.
  GPUKIT_DEVICE void finish_element(const typename Result::accumulator* sums, int row, int column, position at) const {
    *d(row, column) =
        detail::finish(result_, sums, column_run<1>{at}, [&] { return detail::load_pack<1>(c(row, column)); })[0];
  }

 private:
  const Result& result_;
  std::int64_t row_;
  std::int64_t column_;
  int batch_;
  int outer_batch_;
  output* d_;
};

}  // namespace gpukit::detail
