#include "suite/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <map>
#include <string_view>

namespace bench::suite {
namespace {

record fields_of(const cases::measurement& found) {
  constexpr double not_known = std::numeric_limits<double>::quiet_NaN();
  return {{"metric", found.metric},
          {"series", found.series},
          {"value", found.value},
          {"unit", found.unit},
          {"higher_is_better", found.higher_is_better},
          {"path", found.path},
          {"is_fallback", found.is_fallback},
          {"bytes", found.bytes},
          {"flops", found.flops},
          {"peak", found.peak.value_or(not_known)},
          {"is_above_peak", found.is_above_peak},
          {"in_cache", found.in_cache},
          {"mode", found.mode},
          {"mean_microseconds", found.mean_microseconds},
          {"median_microseconds", found.median_microseconds},
          {"spread", found.spread},
          {"precision", found.precision},
          {"samples", found.samples},
          {"calls_per_sample", found.calls_per_sample},
          {"includes_host_time", found.includes_host_time},
          {"median_megahertz", found.median_megahertz.value_or(not_known)},
          {"lowest_megahertz", found.lowest_megahertz.value_or(not_known)},
          {"throttled", found.throttled}};
}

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

record identity_of(const step& which) {
  record fields{{"group", which.definition->group}, {"case", which.definition->name}, {"point", point_text(which)}};
  for (const auto& parameter : which.point) {
    std::visit([&](const auto& value) { fields.emplace_back("parameter_" + parameter.first, value); },
               parameter.second);
  }
  return fields;
}

std::vector<record> rows_of(const step& which, const cases::outcome& outcome) {
  record common = identity_of(which);
  common.emplace_back("status", cases::name_of(outcome.status));
  common.emplace_back("reason", outcome.reason);
  if (outcome.measurements.empty()) return {common};

  std::vector<record> rows;
  for (const cases::measurement& each : outcome.measurements) {
    const record fields = fields_of(each);
    record& row = rows.emplace_back(common);
    row.insert(row.end(), fields.begin(), fields.end());
  }
  return rows;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string progress_text(const std::vector<record>& rows) {
  const auto& status = value_in<std::string>(rows.front(), "status");
  if (status != "measured") {
    return (status == "skipped"  ? "skipped: "
            : status == "failed" ? "FAILED: "
                                 : "NOT BUILT: ") +
           first_line(value_in<std::string>(rows.front(), "reason"));
  }
  std::string text;
  for (const record& row : rows) {
    const double value = value_in<double>(row, "value");
    text += text.empty() ? "" : ";  ";
    text += value < 1000 ? fmt::format("{:.4g} ", value) : fmt::format("{:.0f} ", value);
    text += value_in<std::string>(row, "unit");
    if (rows.size() > 1) text += " " + value_in<std::string>(row, "series");
    if (value_in<bool>(row, "in_cache")) {
      text += " (in cache)";
    } else if (const double peak = value_in<double>(row, "peak"); peak > 0) {
      text += fmt::format(" ({:.0f}% of peak)", 100 * value / peak);
    }
    if (value_in<bool>(row, "is_fallback")) text += " (fallback)";
    if (value_in<bool>(row, "throttled")) text += " (throttled)";
  }
  return text;
}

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
