// Chooses the kernel for views that have passed their checks and are not empty.
#pragma once

#include <gpukit/copy/aligned.hpp>
#include <gpukit/copy/geometry.hpp>
#include <gpukit/copy/lines.hpp>
#include <gpukit/copy/transpose.hpp>
#include <type_traits>

namespace gpukit::detail {

/// A type that is only moved shares its kernels with all others of its size.
template <class T>
using moved_as = std::conditional_t<is_packable<T>, unsigned_of_size<sizeof(T)>, T>;

template <class Vendor, class From, class To>
static void copy_lines(line_view<const From> from, line_view<To> to, stream_ref stream) {
  for (int level = 0; level < 2 && detail::lines_adjoin(from) && detail::lines_adjoin(to); ++level) {
    from = detail::joined_lines(from);
    to = detail::joined_lines(to);
  }
  if constexpr (std::is_same_v<From, To>) {
    if (to.rows == 1 && to.batch_count == 1 && is_whole_packs<Vendor>(from.data, from.columns) &&
        is_whole_packs<Vendor>(to.data, to.columns)) {
      return detail::copy_aligned<Vendor>(from.data, to.data, to.columns, stream);
    }
  }
  using source = line_source<From, To, pack_size<Vendor, From, To>>;
  detail::write_lines<Vendor>(source{from, detail::range_of(from)}, to, stream);
}

template <class Vendor, class From, layout FromLayout, class To, layout ToLayout>
static void copy_matrix(matrix_view<const From, FromLayout> from, matrix_view<To, ToLayout> to, stream_ref stream) {
  constexpr bool converts = !std::is_same_v<From, To>;
  if constexpr (FromLayout == ToLayout) {
    detail::copy_lines<Vendor>(detail::lines_of<std::conditional_t<converts, const From, const unsigned char>>(from),
                               detail::lines_of<std::conditional_t<converts, To, unsigned char>>(to), stream);
  } else {
    detail::transpose_lines<Vendor>(detail::lines_of<const std::conditional_t<converts, From, moved_as<From>>>(from),
                                    detail::lines_of<std::conditional_t<converts, To, moved_as<To>>>(to), stream);
  }
}

template <class Vendor, class T, layout Layout>
static void fill_matrix(matrix_view<T, Layout> view, const T& value, stream_ref stream) {
  using element = moved_as<T>;
  line_view<element> to = detail::lines_of<element>(view);
  for (int level = 0; level < 2 && detail::lines_adjoin(to); ++level) to = detail::joined_lines(to);
  constant_source<element, pack_size<Vendor, element>> source{};
  __builtin_memcpy(static_cast<void*>(&source.value), &value, sizeof value);
  detail::write_lines<Vendor>(source, to, stream);
}

}  // namespace gpukit::detail
