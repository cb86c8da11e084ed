#include "suite/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <string_view>

#include "harness/words.hpp"
#include "suite/rows.hpp"

namespace bench::suite {
namespace {

struct csv_cell {
  std::string operator()(bool truth) const { return truth ? "true" : "false"; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return std::isfinite(number) ? fmt::format("{}", number) : ""; }

  std::string operator()(const std::string& text) const {
    // Spreadsheets run a cell that starts like a formula, even in quotes.
    const bool is_formula = std::string_view("=+-@\t\r\n").find(text[0]) != std::string_view::npos;
    if (!is_formula && text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
    std::string cell = is_formula ? "\"'" : "\"";
    for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
  }
};

std::string csv_line(const std::vector<std::string>& cells) { return fmt::format("{}\r\n", fmt::join(cells, ",")); }

}  // namespace

std::string to_csv(const report& results) {
  record common{{"format_version", report::format_version}};
  common.insert(common.end(), results.platform.begin(), results.platform.end());
  common.insert(common.end(), results.summary.begin(), results.summary.end());

  // Only the parameters' columns depend on what ran, so they come last.
  std::vector<std::string> headings;
  std::map<std::string, std::size_t> columns;
  const auto add_column = [&](const std::string& name) {
    if (columns.try_emplace(name, headings.size()).second) headings.push_back(csv_cell()(name));
  };
  for (const char* name : {"format_version", "group", "case", "point", "status", "reason"}) add_column(name);
  for (const field& each : fields_of({})) add_column(each.name);
  for (const field& each : common) add_column(each.name);
  for (const record& row : results.results) {
    for (const field& each : row) add_column(each.name);
  }

  const auto fill = [&](std::vector<std::string> cells, const record& fields) {
    for (const field& each : fields) cells[columns.at(each.name)] = std::visit(csv_cell(), each.value);
    return cells;
  };
  const std::vector<std::string> common_cells = fill(std::vector<std::string>(headings.size()), common);
  std::string text = csv_line(headings);
  for (const record& row : results.results) text += csv_line(fill(common_cells, row));
  return text;
}

}  // namespace bench::suite
