// For options that a command takes as text, because it has to know whether they were given.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace bench {

/// Throws, naming `option`, unless `text` is a decimal number from `least` to `most`.
inline std::int64_t whole_number(std::string_view option, std::string_view text, std::int64_t least,
                                 std::int64_t most = INT32_MAX) {
  std::int64_t value = 0;
  const char* const first = text.data();
  const char* const end = first + text.size();
  const auto [after, failure] = std::from_chars(first, end, value);
  if (failure == std::errc() && after == end && value >= least && value <= most) return value;
  throw std::invalid_argument(
      fmt::format("{} is '{}', but must be a whole number from {} to {}", option, text, least, most));
}

}  // namespace bench
