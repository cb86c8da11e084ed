// The memory that copies are timed in, and their check.
#pragma once

#include <cstdint>
#include <functional>
#include <gpukit/copy.hpp>

#include "harness/poison.hpp"
#include "harness/random.hpp"
#include "versus/memory/contest.hpp"

namespace bench::memory {

template <class Test, class From, class To>
static __global__ void find_fault_kernel(From from, To to, int* found) {
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < from.rows * from.columns;
       index += threads) {
    if (!Test::holds(from, to, index / from.columns, index % from.columns)) *found = 1;
  }
}

/// Tests element by element, and leaves poison in `written` for the next contender.
template <class Test, class From, class To, class T>
static std::function<bool()> check_of(From from, To to, gpukit::device_buffer<T>& written) {
  return [from, to, &written] {
    gpukit::device_buffer<int> found(std::vector<int>{0});
    const int blocks = 8 * gpukit::current_device_properties().multiprocessors;
    gpukit::launch(find_fault_kernel<Test, From, To>, {blocks, 256}, from, to, found.data());
    poison(written);
    return found.to_vector().front() == 0;
  };
}

struct is_copied {
  template <class From, class To>
  GPUKIT_DEVICE static bool holds(const From& from, const To& to, std::int64_t row, std::int64_t column) {
    using element = typename To::value_type;
    using bits = gpukit::detail::unsigned_of_size<sizeof(element)>;
    const auto expected = gpukit::detail::convert<element>(from(row, column));
    return gpukit::detail::bit_cast<bits>(to(row, column)) == gpukit::detail::bit_cast<bits>(expected);
  }
};

/// A source of random floats, which any narrower type may read as bits, and a destination of the same size.
class copy_ground {
 public:
  explicit copy_ground(std::int64_t bytes) : from_(bytes / 4), to_(bytes / 4) {
    fill_uniform(from_.data(), from_.size(), 1);
    poison();
  }

  template <class T>
  [[nodiscard]] const T* from() const {
    return reinterpret_cast<const T*>(from_.data());
  }
  template <class T>
  [[nodiscard]] T* to() {
    return reinterpret_cast<T*>(to_.data());
  }

  /// Must follow any copy that no check follows, or the next check could pass on that one's work.
  void poison() { bench::poison(to_); }

  template <class From, class To>
  std::function<bool()> check(From from, To to) {
    return check_of<is_copied>(from, to, to_);
  }

 private:
  gpukit::device_buffer<float> from_;
  gpukit::device_buffer<float> to_;
};

template <class Vendor, class From, class To>
static entry copy_entry(const std::string& name, copy_ground& ground, From from, To to) {
  ground.poison();
  const auto work = [=](gpukit::stream_ref stream) { gpukit::copy<Vendor>(from, to, stream); };
  const auto bytes = to.rows * to.columns * std::int64_t{sizeof *from.data + sizeof *to.data};
  return {name, bytes, {"gpukit", work, ground.check(from, to)}};
}

/// The yardstick of all bandwidths, on all of a ground of `bytes`.
template <class Vendor>
static entry aligned_copy(copy_ground& ground, std::int64_t bytes) {
  return copy_entry<Vendor>("aligned", ground, gpukit::row_major(ground.from<std::uint8_t>(), 1, bytes),
                            gpukit::row_major(ground.to<std::uint8_t>(), 1, bytes));
}

}  // namespace bench::memory
