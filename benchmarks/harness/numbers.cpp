#include "harness/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "harness/require.hpp"
#include "harness/words.hpp"

namespace bench {
namespace {

class number_reader {
 public:
  number_reader(std::string name, const std::string& typed, bool is_bytes)
      : name_(std::move(name)), typed_(typed), rest_(normal_name(typed)), is_bytes_(is_bytes) {}

  std::int64_t read() {
    if (typed_.find('-', 1) != std::string::npos) refuse(expected());
    // 1_000 is one number, but in "1 2" a comma is missing.
    const std::size_t blank = typed_.find_last_of(' ', typed_.find_last_of("0123456789"));
    if (blank != std::string::npos && blank > typed_.find_first_of("0123456789")) refuse(expected());
    rest_.erase(std::remove(rest_.begin(), rest_.end(), '_'), rest_.end());

    const int sign = typed_[0] == '-' ? -1 : 1;
    if (sign > 0) take("+");
    std::int64_t number = take_digits();
    std::int64_t divisor = 1;
    if (take("^")) {
      number = power(number, take_digits());
    } else if (take(".")) {
      const std::size_t before = rest_.size();
      number = take_digits(number);
      divisor = power(10, before - rest_.size());
      if (divisor == 1000 && rest_.empty()) refuse("is ambiguous: write numbers without a mark between thousands");
    }
    if (take("e+") || take("e")) number = times(number, power(10, take_digits()));
    number = times(number, take_unit());
    if (!rest_.empty()) refuse(expected());
    if (number % divisor != 0) refuse("is not a whole number");
    return sign * (number / divisor);
  }

 private:
  const char* expected() const {
    return is_bytes_ ? "is not a size such as 4096, 64MiB or 1GB" : "is not a number such as 4096, 1e6 or 2^20";
  }

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

  [[noreturn]] void refuse(const std::string& why) const {
    throw std::invalid_argument(fmt::format("{}: {} {}", name_, quote(typed_), why));
  }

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

  std::string name_;
  std::string typed_;
  std::string rest_;
  bool is_bytes_;
};

}  // namespace

std::int64_t read_number(const std::string& name, const std::string& typed, const number_range& valid) {
  const std::int64_t number = number_reader(name, typed, valid.is_bytes).read();
  require(number >= valid.least && number <= valid.most, "{} is {}, but has to be {} to {}", name, printable(typed),
          number_text(valid.least, valid.is_bytes), number_text(valid.most, valid.is_bytes));
  return number;
}

std::string number_text(std::int64_t number, bool is_bytes) {
  if (!is_bytes) return std::to_string(number);
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (number == 0 || number % 1024 != 0) break;
    number /= 1024;
    unit = larger;
  }
  return std::to_string(number) + unit;
}

std::string plain_decimal(double value, int digits) {
  if (std::isnan(value)) return "nan";
  if (value == 0) return "0.0";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  const int before_point = static_cast<int>(std::floor(std::log10(std::abs(value)))) + 1;
  return fmt::format("{:.{}f}", value, std::max(digits - before_point, 1));
}

}  // namespace bench
