// Holds an array on the device against what is expected of it. For trial.cu alone.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <gpukit/arch/pack.hpp>
#include <stdexcept>
#include <vector>

#include "cases/case.hpp"

namespace bench::cases {

inline void copy_and_wait(void* to, const void* from, std::size_t bytes) {
  gpukit::detail::check(gpukit::detail::api::copy_bytes(to, from, bytes, nullptr), "copying an array");
  stream_ref().synchronize();
}

/// Sets `place` to the index of some element that has every bit set.
template <class Bits>
static __global__ void find_unwritten(const Bits* elements, std::int64_t count, std::int64_t* place) {
  for (std::int64_t index = thread_index(); index < count; index += std::int64_t{gridDim.x} * block_size) {
    if (elements[index] == static_cast<Bits>(~0U)) *place = index;
  }
}

template <class Bits>
static __global__ void gather(const Bits* elements, const std::int64_t* places, std::int64_t count, Bits* found) {
  if (thread_index() < count) found[thread_index()] = elements[places[thread_index()]];
}

/// Every index of a short array. Of a long one: both ends, and one from each of some thousand equal stretches.
inline std::vector<std::int64_t> places_to_check(std::int64_t size, std::uint64_t seed) {
  const std::int64_t count = std::min<std::int64_t>(size, 4096);
  std::vector<std::int64_t> places(count);
  for (std::int64_t stretch = 1; stretch < count; ++stretch) {
    const std::int64_t start = stretch * size / count;
    const std::int64_t length = (stretch + 1) * size / count - start;
    const auto within = static_cast<std::int64_t>(double{uniform_at(seed, stretch)} * static_cast<double>(length));
    places[stretch] = stretch + 1 == count ? size - 1 : start + within;
  }
  return places;
}

template <class T>
static std::vector<T> read_places(const array<T>& answer, const std::vector<std::int64_t>& places) {
  using bits = gpukit::detail::unsigned_of_size<sizeof(T)>;
  const gpukit::device_buffer<std::int64_t> indices(places);
  gpukit::device_buffer<T> found(indices.size());
  if (places.empty()) return {};
  gpukit::launch(gather<bits>, cover(found.size(), {}), reinterpret_cast<const bits*>(answer.data), indices.data(),
                 found.size(), reinterpret_cast<bits*>(found.data()));
  return found.to_vector();
}

/// Makes the largest of the elements at `places` 2% larger, or flips the last bit of an integer.
template <class T>
static void damage(const array<T>& answer, const std::vector<std::int64_t>& places) {
  const std::vector<T> found = cases::read_places(answer, places);
  const auto largest = std::max_element(found.begin(), found.end(), [](const T& left, const T& right) {
    return std::abs(convert<double>(left)) < std::abs(convert<double>(right));
  });
  if (largest == found.end()) return;
  const auto right = convert<double>(*largest);
  const T wrong =
      convert<T>(std::is_integral_v<T> ? static_cast<double>(static_cast<unsigned>(right) ^ 1U) : right * 1.02);
  copy_and_wait(answer.data + places[largest - found.begin()], &wrong, sizeof wrong);
}

template <class T>
static void require_written(const array<T>& answer) {
  using bits = gpukit::detail::unsigned_of_size<sizeof(T)>;
  gpukit::device_buffer<std::int64_t> place(std::vector<std::int64_t>{-1});
  gpukit::launch(find_unwritten<bits>, cover(trial::threads_filling(32), {}),
                 reinterpret_cast<const bits*>(answer.data), answer.size, place.data());
  if (const std::int64_t index = place.to_vector().front(); index >= 0) {
    throw std::runtime_error(fmt::format("wrong answer: element {} of {} was not written", index, answer.size));
  }
}

template <class T>
static void require_close(const array<T>& answer, const std::vector<std::int64_t>& places,
                          const std::vector<double>& expected, tolerance allowed) {
  const std::vector<T> found = cases::read_places(answer, places);
  for (std::size_t index = 0; index < places.size(); ++index) {
    const auto value = convert<double>(found[index]);
    const double right = expected[index];
    if (std::abs(value - right) <= allowed.relative * std::abs(right) + allowed.absolute) continue;
    throw std::runtime_error(
        fmt::format("wrong answer: element {} of {} is {:.9g}, not {:.9g}", places[index], answer.size, value, right));
  }
}

}  // namespace bench::cases
