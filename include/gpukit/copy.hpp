// Copies, quantizing copies and fills of arrays and matrices, in any memory that the current device can address.
#pragma once

#include <gpukit/compat/push.inc>

#include <cstdint>
#include <gpukit/block/copy.hpp>
#include <gpukit/copy/checks.hpp>
#include <gpukit/copy/dequantize.hpp>
#include <gpukit/copy/dispatch.hpp>
#include <gpukit/copy/quantize.hpp>
#include <gpukit/matrix.hpp>
#include <gpukit/matrix/array_checks.hpp>
#include <gpukit/runtime.hpp>
#include <type_traits>

namespace gpukit {
inline namespace GPUKIT_RUNTIME {

class copy_options : public detail::stream_options<copy_options> {
 public:
  using stream_options::stream_options;
};

}  // namespace GPUKIT_RUNTIME

/// to(i, j) = from(i, j), for each matrix of a batch. Transposes where the layouts differ, converts where the types do.
template <class Vendor = vendor::native, class From, layout FromLayout, class To, layout ToLayout>
static void copy(matrix_view<From, FromLayout> from, matrix_view<To, ToLayout> to, const copy_options& options = {}) {
  using source = std::remove_const_t<From>;
  static_assert(!std::is_const_v<To>, "gpukit: a copy's destination must not be const");
  static_assert(detail::is_plain_data<source> && detail::is_plain_data<To>,
                "gpukit: copied elements must be trivially copyable");
  static_assert(Vendor::has_fp64 || std::is_same_v<source, double> == std::is_same_v<To, double>,
                "gpukit: this vendor has no fp64, so it cannot convert to or from double");
  detail::check_same_shape("copy", from, to);
  if (to.empty()) return;
  detail::check_apart_and_reachable("copy", from, to, options.stream());
  if constexpr (!std::is_const_v<To>) detail::copy_matrix<Vendor>(from.as_const(), to, options.stream());
}

/// The same for a scaled matrix: each value times its scale, in float. One matrix of scales may serve a whole batch.
template <class Vendor = vendor::native, class Values, class Scales, bool HasBlocks, class To, layout ToLayout>
static void copy(const scaled_view<Values, Scales, HasBlocks>& from, matrix_view<To, ToLayout> to,
                 const copy_options& options = {}) {
  static_assert(!std::is_const_v<To>, "gpukit: a copy's destination must not be const");
  static_assert(Vendor::has_fp64 || !std::is_same_v<To, double>,
                "gpukit: this vendor has no fp64, so it cannot convert to or from double");
  detail::check_same_shape("copy", from.values, to);
  detail::check_view("copy", "the view of the scales", from.scales);
  detail::check_scale_count("copy", "from", from);
  detail::require(from.scales.batch_count == to.batch_count || from.scales.batch_count == 1, "copy",
                  "the scales have a batch count of ", from.scales.batch_count, ", but the values have ",
                  to.batch_count);
  if (to.empty()) return;
  detail::check_apart_and_reachable("copy", from.values, to, options.stream());
  detail::require(!detail::overlap(detail::footprint_of(from.scales), detail::footprint_of(to)), "copy",
                  "to overlaps the scales");
  detail::check_reachable("copy", "the view of the scales", from.scales.data, options.stream());
  if constexpr (!std::is_const_v<To>) detail::dequantize_matrix<Vendor>(from.as_const(), to, options.stream());
}

/// Writes the scales of `to`, each its block's greatest magnitude over the greatest that a value can hold, and the
/// values, which are those of `from` over their scales.
template <class Vendor = vendor::native, class From, layout FromLayout, class Values, class Scales, bool HasBlocks>
static void quantize(matrix_view<From, FromLayout> from, const scaled_view<Values, Scales, HasBlocks>& to,
                     const copy_options& options = {}) {
  constexpr bool is_wide =
      std::is_same_v<const From, const float> || detail::is_16_bit_float<std::remove_const_t<From>>;
  constexpr bool can_write = !std::is_const_v<std::remove_pointer_t<decltype(to.values.data)>> &&
                             !std::is_const_v<std::remove_pointer_t<decltype(to.scales.data)>>;
  static_assert(is_wide, "gpukit::quantize: the input is half, bfloat16 or float");
  static_assert(!is_wide || can_write,
                "gpukit::quantize: it writes the values and the scales, so neither may be const");
  detail::check_same_shape("quantize", from, to.values);
  detail::check_output_view("quantize", "the view of the scales", to.scales);
  detail::check_scale_count("quantize", "to", to);
  detail::require(to.scales.batch_count == from.batch_count, "quantize", "the scales have a batch count of ",
                  to.scales.batch_count, ", but the values have ", from.batch_count);
  if constexpr (is_wide && can_write) {
    if (to.scales.empty()) return;
    const detail::footprint scales = detail::footprint_of(to.scales);
    detail::require(!detail::overlap(scales, detail::footprint_of(from)) &&
                        !detail::overlap(scales, detail::footprint_of(to.values)),
                    "quantize", "the scales overlap from or the values");
    detail::check_reachable("quantize", "the view of the scales", to.scales.data, options.stream());
    if (from.empty()) return detail::fill_matrix<Vendor>(to.scales, detail::least_scale, options.stream());
    detail::check_apart_and_reachable("quantize", from, to.values, options.stream());
    detail::quantize_matrix<Vendor>(from.as_const(), to, options.stream());
  }
}

/// to[i] = from[i] for `count` elements, converted where the types differ.
template <class Vendor = vendor::native, class From, class To>
static void copy(const From* from, std::int64_t count, To* to, const copy_options& options = {}) {
  detail::check_array("copy", "from", from, count);
  detail::check_array("copy", "to", to, count);
  gpukit::copy<Vendor>(gpukit::row_major(from, 1, count), gpukit::row_major(to, 1, count), options);
}

/// Sets each element of `to`, and none of the padding between its lines.
template <class Vendor = vendor::native, class T, layout Layout>
static void fill(matrix_view<T, Layout> to, const detail::same_as<T>& value, const copy_options& options = {}) {
  static_assert(!std::is_const_v<T>, "gpukit: a fill's destination must not be const");
  static_assert(detail::is_plain_data<T>, "gpukit: filled elements must be trivially copyable");
  detail::check_output_view("fill", "to", to);
  if (to.empty()) return;
  detail::check_reachable("fill", "to", to.data, options.stream());
  if constexpr (!std::is_const_v<T>) detail::fill_matrix<Vendor>(to, value, options.stream());
}

template <class Vendor = vendor::native, class T>
static void fill(T* to, std::int64_t count, const detail::same_as<T>& value, const copy_options& options = {}) {
  detail::check_array("fill", "to", to, count);
  gpukit::fill<Vendor>(gpukit::row_major(to, 1, count), value, options);
}

}  // namespace gpukit

#include <gpukit/compat/pop.inc>
