#pragma once

#include <string>
#include <vector>

#include "harness/numbers.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;       // NOLINT(readability-identifier-naming)
}

namespace bench {

/// Declares a command's options to CLI11, whose header would cost each command's file, and nvcc, several seconds.
/// A name is as typed: "--shape", or "-o,--outdir". A value holds its default, and a vector takes `a b` or `a,b`.
class option_list {
 public:
  explicit option_list(CLI::App& parser) : parser_(parser) {}

  void flag(const char* name, bool& value, const char* help);

  /// For a string or a vector of them. If there are choices, any other text is refused.
  template <class T>
  void text(const char* name, T& value, const char* help, const std::vector<std::string>& choices = {});

  /// For an int, an optional or a vector of them, or a std::int64_t. The type has to hold all that is valid.
  template <class T>
  void number(const char* name, T& value, const char* help, const number_range& valid = {});

 private:
  CLI::App& parser_;
};

}  // namespace bench
