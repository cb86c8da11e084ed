// Results as flat rows: one for each measurement, and one for each point that gave none.
#pragma once

#include <string>
#include <vector>

#include "harness/report.hpp"
#include "suite/plan.hpp"

namespace bench::suite {

/// The group, the case, the point as text, and a field parameter_<name> for each parameter.
record identity_of(const step& which);

/// At least one.
std::vector<record> rows_of(const step& which, const cases::outcome& outcome);

/// Throws if there is no such field of that type.
template <class T>
const T& value_in(const record& fields, const std::string& name) {
  std::size_t index = 0;
  while (fields.at(index).name != name) ++index;
  return std::get<T>(fields[index].value);
}

std::string first_line(const std::string& text);

/// A point's rows in one line, for a reader.
std::string progress_text(const std::vector<record>& rows);

/// RFC 4180, whatever the locale. Each row repeats the platform and the summary, so that files can be joined.
std::string to_csv(const report& results);

}  // namespace bench::suite
