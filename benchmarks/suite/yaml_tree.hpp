// YAML as a plain tree of bounded size, in which every node knows its line.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/words.hpp"

namespace bench::suite {

inline constexpr std::size_t max_file_bytes = 64 << 10;
inline constexpr std::size_t max_text_bytes = 200;
/// Counted with every alias expanded.
inline constexpr std::size_t max_nodes = 20000;
inline constexpr std::size_t max_depth = 16;

struct mistake : std::runtime_error {
  mistake(int line, const std::string& message) : std::runtime_error(printable(message)), line(line) {}
  int line;
};

template <class... Values>
void require_at(int line, bool holds, fmt::format_string<Values...> complaint, Values&&... values) {
  if (!holds) throw mistake(line, fmt::format(complaint, std::forward<Values>(values)...));
}

struct node {  // NOLINT(misc-no-recursion): copies go no deeper than max_depth
  enum class kind : std::uint8_t { nothing, text, list, map };

  kind is = kind::nothing;
  /// Of the key, for a value in a map.
  int line = 1;
  std::string text = {};
  /// For a value in a map: its key, as `normal_name` gives it.
  std::string key = {};
  std::vector<node> children = {};

  /// The value of that key in a map, or null.
  [[nodiscard]] const node* find(const std::string& wanted) const;
};

/// What to add to the message of a mistake on that line, if it or one before has something that an editor does not
/// show.
std::string unseen_cause(const std::string& text, int line);

/// Expands aliases and merge keys. Throws `mistake` for bad syntax, a repeated key, a second document or a limit.
node parse_yaml(const std::string& text);

}  // namespace bench::suite
