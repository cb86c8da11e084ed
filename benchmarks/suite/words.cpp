#include "suite/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace bench::suite {
namespace {

/// How many letters have to be added, dropped, replaced or swapped with their neighbours.
std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& least = cost[row][column] = row + column;
      if (row == 0 || column == 0) continue;
      const std::size_t replacing = cost[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1);
      least = std::min({replacing, cost[row - 1][column] + 1, cost[row][column - 1] + 1});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        least = std::min(least, cost[row - 2][column - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

class number_reader {
 public:
  number_reader(const std::string& typed, bool is_bytes)
      : typed_(typed), rest_(normal_name(typed)), is_bytes_(is_bytes) {}

  std::int64_t read() {
    if (typed_.find('-') != std::string::npos) refuse("has a minus sign; a range is {from: 1, to: 8}");
    // In brackets, YAML splits 1,024 into 1 and 024.
    if (rest_.size() > 1 && rest_[0] == '0' && is_digit(rest_[1])) {
      refuse("starts with a zero; write numbers without commas");
    }

    // 1_000 is one number, but in "1 2" a comma is missing.
    const std::size_t blank = typed_.find_last_of(' ', typed_.find_last_of("0123456789"));
    if (blank != std::string::npos && blank > typed_.find_first_of("0123456789")) refuse(expected());
    rest_.erase(std::remove(rest_.begin(), rest_.end(), '_'), rest_.end());

    take("+");
    std::int64_t number = take_digits();
    std::int64_t divisor = 1;
    if (take("^")) {
      number = power(number, take_digits());
    } else if (take(".")) {
      const std::size_t before = rest_.size();
      number = take_digits(number);
      divisor = power(10, before - rest_.size());
    }
    if (take("e+") || take("e")) number = times(number, power(10, take_digits()));
    number = times(number, take_unit());
    if (!rest_.empty()) refuse(expected());
    if (number % divisor != 0) refuse("is not a whole number");
    return number / divisor;
  }

 private:
  const char* expected() const {
    return is_bytes_ ? "is not a size such as 4096, 64MiB or 1GB" : "is not a number such as 4096, 1e6 or 2^20";
  }

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

  [[noreturn]] void refuse(const std::string& why) const { throw std::invalid_argument(quote(typed_) + " " + why); }

  bool take(const std::string& start) {
    if (rest_.compare(0, start.size(), start) != 0) return false;
    rest_.erase(0, start.size());
    return true;
  }

  /// Appends them to `number`.
  std::int64_t take_digits(std::int64_t number = 0) {
    if (!is_digit(rest_[0])) refuse(expected());
    for (; is_digit(rest_[0]); rest_.erase(0, 1)) {
      if (__builtin_add_overflow(times(number, 10), rest_[0] - '0', &number)) refuse("is too large");
    }
    return number;
  }

  std::int64_t take_unit() {
    const std::size_t prefix = std::string_view("kmgt").find(rest_[0]);
    const bool has_prefix = prefix != std::string_view::npos;
    if (has_prefix) rest_.erase(0, 1);
    const bool is_binary = has_prefix && take("i");
    const bool says_bytes = is_bytes_ && (take("bytes") || take("b"));
    if (!has_prefix) return 1;
    if (is_bytes_ && !is_binary && !says_bytes && rest_.empty()) {
      refuse(fmt::format("is ambiguous: write {0}iB for powers of 1024, or {0}B for powers of 1000", "KMGT"[prefix]));
    }
    return power(is_binary ? 1024 : 1000, prefix + 1);
  }

  std::int64_t times(std::int64_t left, std::int64_t right) const {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(left, right, &product)) refuse("is too large");
    return product;
  }

  std::int64_t power(std::int64_t base, std::int64_t exponent) const {
    if (exponent > 64) refuse("is too large");
    std::int64_t result = 1;
    while (exponent-- > 0) result = times(result, base);
    return result;
  }

  std::string typed_;
  std::string rest_;
  bool is_bytes_;
};

}  // namespace

std::string normal_name(const std::string& typed) {
  std::string name = typed.substr(0, typed.find_last_not_of(" \t\n") + 1);
  name.erase(0, name.find_first_not_of(" \t\n"));
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    if (letter == '-' || letter == ' ') letter = '_';
  }
  return name;
}

std::string quote(const std::string& typed) {
  std::string shown = typed;
  std::replace_if(shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return "'" + shown + "'";
}

std::string unknown(const std::string& what, const std::string& typed, const std::vector<std::string>& valid) {
  const std::string start = fmt::format("unknown {} {}", what, quote(typed));
  if (valid.empty()) return start + "; there are none";
  const std::string name = normal_name(typed);
  // Of a name that was cut short, the missing letters hardly count.
  const auto distance = [&](const std::string& other) {
    return name.size() > 2 && other.find(name) != std::string::npos ? 1 : edit_distance(name, other);
  };
  const auto nearest = std::min_element(valid.begin(), valid.end(), [&](const auto& left, const auto& right) {
    return distance(left) < distance(right);
  });
  std::string message = fmt::format("{}; did you mean '{}'?", start, *nearest);
  if (valid.size() == 1 || valid.size() > 10) return message;
  for (const std::string& each : valid) message += (&each == valid.data() ? " Valid are " : ", ") + each;
  return message;
}

std::int64_t parse_number(const std::string& typed, bool is_bytes) { return number_reader(typed, is_bytes).read(); }

std::string bytes_text(std::int64_t bytes) {
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return std::to_string(bytes) + unit;
}

}  // namespace bench::suite
