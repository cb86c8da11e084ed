#pragma once

#include <cstdint>
#include <gpukit/timing/duration.hpp>
#include <string>

namespace gpukit {

/// The sum over all scopes of one name.
struct stage_time {
  std::string name;
  /// Scopes that gave a time.
  std::int64_t count = 0;
  /// Scopes that threw or could not be timed. They are in none of the times.
  std::int64_t failures = 0;
  milliseconds total{0};
  milliseconds minimum = detail::no_time;
  milliseconds maximum = detail::no_time;

  [[nodiscard]] milliseconds mean() const { return count > 0 ? total / static_cast<double>(count) : detail::no_time; }
};

}  // namespace gpukit
