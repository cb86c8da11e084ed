// What the referee found, as the lines that contestants' scripts read and as fields for the JSON.
#pragma once

#include <string>
#include <vector>

#include "harness/report.hpp"
#include "hgemm/referee.hpp"

namespace bench::hgemm {

struct outcome {
  std::string lines;
  record fields;
  bool passed;
  // Of a comparison, for the table of all cases.
  double score = 0;
  std::vector<std::string> row = {};
};

// Each runs a case. `repeats` is the most calls to time.
outcome run_reference(const contest_case& given, std::optional<int> repeats);
outcome run_average(const contest_case& given, std::optional<int> repeats);
outcome run_custom(const contest_case& given, std::optional<int> repeats);
outcome run_comparison(const contest_case& given, std::optional<int> repeats);

std::vector<std::string> score_headings();

}  // namespace bench::hgemm
