// What a command measured, for programs to read.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace bench {

/// A named truth value, number or text. A number that is not finite is written as null.
struct field {
  template <class T>
  field(std::string name, const T& given) : name(std::move(name)) {
    if constexpr (std::is_same_v<T, bool>) {
      value.emplace<bool>(given);
    } else if constexpr (std::is_integral_v<T>) {
      value.emplace<std::int64_t>(given);
    } else if constexpr (std::is_floating_point_v<T>) {
      value.emplace<double>(given);
    } else {
      value.emplace<std::string>(given);
    }
  }

  std::string name;
  std::variant<bool, std::int64_t, double, std::string> value;
};

/// Flat, so that it is a row of a table too: {{"shape", "8x8x8"}, {"microseconds", 1.5}}.
using record = std::vector<field>;

struct report {
  /// Raised when a field changes its meaning or goes away.
  static constexpr int format_version = 1;

  std::string command;
  /// The device and toolkit; filled before the command runs.
  record platform;
  /// How the command measured, and what holds for all results together.
  record summary;
  std::vector<record> results;
};

/// For another process. Unlike JSON, CBOR keeps numbers that are not finite.
std::string to_cbor(const std::vector<record>& records);
std::vector<record> from_cbor(const std::string& bytes);

/// Strict JSON, whatever the locale.
std::string to_json(const report& results);

}  // namespace bench
