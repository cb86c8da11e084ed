// What copy and quantize check of their views.
#pragma once

#include <gpukit/matrix/checks.hpp>
#include <gpukit/runtime/reach.hpp>

namespace gpukit::detail {
inline namespace GPUKIT_RUNTIME {

template <class From, class To>
void check_same_shape(const char* call, const From& from, const To& to) {
  detail::check_view(call, "from", from);
  detail::check_output_view(call, "to", to);
  require(from.rows == to.rows && from.columns == to.columns, call, "from is ", from.rows, "x", from.columns,
          ", but to is ", to.rows, "x", to.columns);
  require(from.batch_count == to.batch_count, call, "from has a batch count of ", from.batch_count, ", but to has ",
          to.batch_count);
}

/// For views that are not empty.
template <class From, class To>
void check_apart_and_reachable(const char* call, const From& from, const To& to, stream_ref stream) {
  require(!detail::overlap(detail::footprint_of(from), detail::footprint_of(to)), call, "from and to overlap");
  detail::check_reachable(call, "from", from.data, stream);
  detail::check_reachable(call, "to", to.data, stream);
}

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
