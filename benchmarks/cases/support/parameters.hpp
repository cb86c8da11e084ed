// How a case declares what can be swept.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "cases/registry.hpp"
#include "harness/numbers.hpp"

namespace bench::cases {

// NOLINTBEGIN(readability-identifier-naming): the units' own spelling
constexpr std::int64_t operator""_KiB(unsigned long long count) { return static_cast<std::int64_t>(count << 10U); }
constexpr std::int64_t operator""_MiB(unsigned long long count) { return static_cast<std::int64_t>(count << 20U); }
constexpr std::int64_t operator""_GiB(unsigned long long count) { return static_cast<std::int64_t>(count << 30U); }
// NOLINTEND(readability-identifier-naming)

using parameter_list = std::vector<parameter>;

/// Numbers to sweep: a list in braces, or `powers`.
using sweep = std::vector<value>;

/// `first`, `first`·`factor` and so on, up to `last`.
inline sweep powers(std::int64_t first, std::int64_t last, int factor = 2) {
  sweep made{first};
  for (std::int64_t next = first * factor; next <= last; next *= factor) made.emplace_back(next);
  return made;
}

/// `small` should hold a value that is no multiple of a block's share, so that CI runs the edges.
inline parameter count(const char* name, number_range valid, const sweep& quick, const sweep& full,
                       const sweep& small) {
  return {name, parameter_kind::count, valid.least, valid.most, {}, quick, full, small};
}

inline parameter bytes(const char* name, number_range valid, const sweep& quick, const sweep& full,
                       const sweep& small) {
  return {name, parameter_kind::bytes, valid.least, valid.most, {}, quick, full, small};
}

/// Every scale sweeps all choices.
inline parameter choice(const char* name, std::initializer_list<const char*> choices) {
  const std::vector<std::string> names(choices.begin(), choices.end());
  const std::vector<value> all(names.begin(), names.end());
  return {name, parameter_kind::choice, 0, 0, names, all, all, all};
}

/// "size", for a case that streams through arrays of that many bytes. The quick size is far beyond any cache.
inline parameter array_size(std::int64_t quick = 1_GiB) {
  return bytes("size", {16, 1024_GiB}, {quick}, powers(1_MiB, 4_GiB, 4), {10'000});
}

}  // namespace bench::cases
