#include "harness/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "harness/require.hpp"

namespace bench {
namespace {

/// Counts the characters of UTF-8, so that "µs" is two wide.
std::size_t width_of(const std::string& cell) {
  return std::count_if(cell.begin(), cell.end(), [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

bool is_number(const std::string& cell) { return cell.find_first_not_of("0123456789.+-e%") == std::string::npos; }

}  // namespace

table::table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

void table::add_row(std::vector<std::string> cells) {
  const std::size_t columns = rows_.front().size();
  require(cells.size() <= columns, "a row has {} cells, but its table {} columns", cells.size(), columns);
  cells.resize(columns);
  rows_.push_back(std::move(cells));
}

std::string table::text() const {
  std::vector<std::string> lines(rows_.size());
  for (std::size_t column = 0; column < rows_.front().size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, width_of(row[column]));
    const bool numbers = std::all_of(rows_.begin() + 1, rows_.end(), [&](auto& row) { return is_number(row[column]); });
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::string& cell = rows_[row][column];
      lines[row] += numbers ? fmt::format("{:>{}}  ", cell, width) : fmt::format("{:<{}}  ", cell, width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

std::string table::csv() const {
  std::string text;
  for (const auto& row : rows_) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

void table::print() const { fmt::print("{}", text()); }

}  // namespace bench
