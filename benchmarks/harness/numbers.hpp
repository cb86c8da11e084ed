// Numbers as people type them, in options, shapes, suite files and launchers' variables, and as they read them.
#pragma once

#include <cstdint>
#include <string>

namespace bench {

/// Both ends count.
struct number_range {
  std::int64_t least = 0;
  std::int64_t most = INT32_MAX;
  bool is_bytes = false;
};

/// Reads 4096, 1e6, 2^20, 16M or 1.5Ki. A size in bytes may end in B: 64MiB, 64 MB. Exact: nothing is rounded.
/// Throws std::invalid_argument, which starts with `name` and says what is wrong.
std::int64_t read_number(const std::string& name, const std::string& typed, const number_range& valid);

/// 65536 bytes are "64KiB". `read_number` reads it back.
std::string number_text(std::int64_t number, bool is_bytes);

/// At least `digits` significant digits and never an exponent, for scripts that look for digits and a point.
std::string plain_decimal(double value, int digits = 6);

}  // namespace bench
