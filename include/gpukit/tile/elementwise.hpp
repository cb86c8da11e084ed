// Arithmetic on register tiles, element by element. A value for each row, or a scalar, is broadcast as in NumPy.
#pragma once

#include <cmath>
#include <gpukit/arch/math.hpp>
#include <gpukit/tile/registers.hpp>
#include <gpukit/warp/operators.hpp>

namespace gpukit {
namespace detail {

/// What an argument of map is. A scalar has no block and no columns.
template <class T>
struct broadcast {
  using block = void;
  static constexpr int columns = 0;

  template <class Shape>
  GPUKIT_DEVICE static auto at(const T& scalar, int /*index*/) {
    return scalar;
  }
};

template <class Block, class T, int Columns>
struct broadcast<tile::registers<Block, T, Columns>> {
  using block = Block;
  static constexpr int columns = Columns;

  /// The element that goes with value `index` of a `Shape`.
  template <class Shape>
  GPUKIT_DEVICE static const T& at(const tile::registers<Block, T, Columns>& from, int index) {
    return from.values[Columns == 1 ? Shape::row_number(index) : index];
  }
};

template <class First, class... Rest>
struct widest : broadcast<First> {};
template <class First, class Second, class... Rest>
struct widest<First, Second, Rest...>
    : widest<std::conditional_t<(broadcast<First>::columns < broadcast<Second>::columns), Second, First>, Rest...> {};

template <class... Arguments>
using if_any_tile = std::enable_if_t<(widest<Arguments...>::columns > 0), int>;

template <class Argument, class Widest>
inline constexpr bool broadcasts_to =
    broadcast<Argument>::columns == 0 ||
    (std::is_same_v<typename broadcast<Argument>::block, typename Widest::block> &&
     (broadcast<Argument>::columns == 1 || broadcast<Argument>::columns == Widest::columns));

}  // namespace detail

namespace tile {
inline namespace GPUKIT_RUNTIME {

/// The tile of `function(elements...)`.
template <class Function, class... Arguments, detail::if_any_tile<Arguments...> = 0>
GPUKIT_DEVICE auto map(const Function& function, const Arguments&... arguments) {
  using widest = detail::widest<Arguments...>;
  using shape = registers<typename widest::block, int, widest::columns>;
  using value = decltype(function(detail::broadcast<Arguments>::template at<shape>(arguments, 0)...));
  static_assert(
      (detail::broadcasts_to<Arguments, widest> && ...),
      "gpukit::tile: these tiles differ in shape. Each must have the same block, and the same columns or one");
  registers<typename widest::block, std::decay_t<value>, widest::columns> result{uninitialized{}};
  GPUKIT_UNROLL
  for (int index = 0; index < shape::count; ++index) {
    result.values[index] = function(detail::broadcast<Arguments>::template at<shape>(arguments, index)...);
  }
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define GPUKIT_TILE_OPERATOR(symbol)                                                                     \
  template <class Left, class Right, detail::if_any_tile<Left, Right> = 0>                               \
  GPUKIT_DEVICE auto operator symbol(const Left& left, const Right& right) {                             \
    return tile::map([](auto first, auto second) { return first symbol second; }, left, right);          \
  }                                                                                                      \
  template <class Block, class T, int Columns, class Right>                                              \
  GPUKIT_DEVICE auto& operator symbol## = (registers<Block, T, Columns> & left, const Right& right) {    \
    return left = tile::map([](T first, auto second) -> T { return first symbol second; }, left, right); \
  }
// NOLINTEND(bugprone-macro-parentheses)
GPUKIT_TILE_OPERATOR(+)
GPUKIT_TILE_OPERATOR(-)
GPUKIT_TILE_OPERATOR(*)
GPUKIT_TILE_OPERATOR(/)
#undef GPUKIT_TILE_OPERATOR

/// 2^x. For floats on NVIDIA it is one instruction, good to about 2^-22, which gives 0 below 2^-126.
template <class Block, class T, int Columns>
GPUKIT_DEVICE auto exp2(const registers<Block, T, Columns>& of) {
  return tile::map([](T value) { return detail::fast_exp2(value); }, of);
}

/// 1 / x. For floats on NVIDIA it is one instruction, good to the last bit but one.
template <class Block, class T, int Columns>
GPUKIT_DEVICE auto reciprocal(const registers<Block, T, Columns>& of) {
  return tile::map([](T value) { return detail::fast_reciprocal(value); }, of);
}

template <class Block, class T, int Columns>
GPUKIT_DEVICE auto sqrt(const registers<Block, T, Columns>& of) {
  return tile::map([](T value) -> T { return std::is_same_v<T, float> ? ::sqrtf(value) : ::sqrt(double{value}); }, of);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace tile
}  // namespace gpukit
