// How a case declares what can be swept.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "cases/registry.hpp"

namespace bench::cases {

// NOLINTBEGIN(readability-identifier-naming): the units' own spelling
constexpr std::int64_t operator""_KiB(unsigned long long count) { return static_cast<std::int64_t>(count << 10U); }
constexpr std::int64_t operator""_MiB(unsigned long long count) { return static_cast<std::int64_t>(count << 20U); }
constexpr std::int64_t operator""_GiB(unsigned long long count) { return static_cast<std::int64_t>(count << 30U); }
// NOLINTEND(readability-identifier-naming)

using parameter_list = std::vector<parameter>;

/// Numbers to sweep: a list in braces, or `powers`.
struct sweep {
  sweep(std::initializer_list<std::int64_t> numbers);

  std::vector<value> values;
};

/// `first`, `first`·`factor` and so on, up to `last`.
sweep powers(std::int64_t first, std::int64_t last, int factor = 2);

struct limits {
  std::int64_t least;
  std::int64_t most;
};

/// `small` should hold a value that is no multiple of a block's share, so that CI runs the edges.
parameter count(const char* name, limits valid, const sweep& quick, const sweep& full, const sweep& small);
parameter bytes(const char* name, limits valid, const sweep& quick, const sweep& full, const sweep& small);

/// Every scale sweeps all choices.
parameter choice(const char* name, std::initializer_list<const char*> choices);

/// "size", for a case that streams through arrays of that many bytes. The quick size is far beyond any cache.
parameter array_size(std::int64_t quick = 1_GiB);

/// "items", for an algorithm.
parameter item_count();

}  // namespace bench::cases
