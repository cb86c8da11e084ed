// Zeroing, copying and summing arrays.
#include <gpukit/copy.hpp>
#include <gpukit/reduce.hpp>
#include <type_traits>

#include "boundary.hpp"

namespace gpukit::c {
namespace {

template <class From, class To>
void copy_as(const From* from, std::int64_t count, To* to, stream_ref stream) {
  if constexpr (std::is_same_v<From, To> || (std::is_same_v<From, float> && detail::is_16_bit_float<To>) ||
                (std::is_same_v<To, float> && detail::is_16_bit_float<From>)) {
    gpukit::copy(from, count, to, stream);
  } else {
    require(false, "copy", "from_type and to_type differ, but only float converts, to and from half and bfloat16");
  }
}

template <class T>
void sum_as(const T* in, std::int64_t count, void* out, stream_ref stream) {
  using real = std::conditional_t<std::is_same_v<T, double>, double, float>;
  if constexpr (can_compute_in<T>) {
    gpukit::sum(in, count, static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, real>*>(out), stream);
  } else {
    refuse_double("sum");
  }
}

template <class T>
const T* like(T* /*typed*/, const void* memory) {
  return static_cast<const T*>(memory);
}

}  // namespace
}  // namespace gpukit::c

using namespace gpukit::c;

gpukit_status gpukit_zero(void* to, int64_t bytes, gpukit_stream stream) {
  return guarded([&] { gpukit::fill(static_cast<std::int8_t*>(to), bytes, 0, as_stream(stream)); });
}

gpukit_status gpukit_copy(gpukit_type from_type, const void* from, int64_t count, gpukit_type to_type, void* to,
                          gpukit_stream stream) {
  return guarded([&] {
    with_type("copy", "from_type", from_type, [&](auto* source) {
      with_type("copy", "to_type", to_type, [&](auto* target) {
        copy_as(like(source, from), count, static_cast<decltype(target)>(to), as_stream(stream));
      });
    });
  });
}

gpukit_status gpukit_sum(gpukit_type type, const void* in, int64_t count, void* out, gpukit_stream stream) {
  return guarded([&] {
    with_type("sum", "type", type, [&](auto* element) { sum_as(like(element, in), count, out, as_stream(stream)); });
  });
}
