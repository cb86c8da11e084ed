// Loads the chosen points, and lists them: gpukit-bench list, which needs no device.
#include "suite/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>

#include "harness/platform.hpp"
#include "harness/words.hpp"
#include "suite/built_in.hpp"
#include "suite/rows.hpp"
#include "suite/yaml_tree.hpp"

namespace bench::suite {
namespace {

/// Reads one byte past the limit at most, whatever the file is.
std::string read_suite(const std::string& name) {
  if (const auto shipped = shipped_suites().extract(normal_name(name))) return shipped.mapped();

  std::string text(max_file_bytes + 1, '\0');
  std::ifstream file(name);
  if (file.read(text.data(), text.size()) || file.eof()) return text.substr(0, file.gcount());
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("--suite is quick, full or a file, and {} cannot be read", quote(name)));
}

std::string valid_values(const cases::parameter& parameter) {
  if (parameter.kind != cases::parameter_kind::choice) {
    return text_of(parameter.least, parameter) + " to " + text_of(parameter.most, parameter);
  }
  return fmt::to_string(fmt::join(parameter.choices, "|"));
}

void describe(const cases::definition& which, const plan& planned) {
  fmt::print("{:<28}{}\n", which.group + "/" + which.name,
             which.build_error.empty() ? which.summary : "Not built: " + first_line(which.build_error));
  for (const cases::parameter& parameter : which.parameters) {
    std::set<cases::value> seen;
    std::string values;
    for (const step& each : planned.steps) {
      if (each.definition != &which) continue;
      const cases::value& value = each.point.at(parameter.name);
      if (seen.insert(value).second) values += " " + text_of(value, parameter);
    }
    fmt::print("    {} ({}):{}\n", parameter.name, valid_values(parameter), values);
  }
}

class list_command : public suite_command {
  bool run(report& results) override {
    const plan planned = load();
    std::set<const cases::definition*> seen;
    for (const step& each : planned.steps) {
      if (seen.insert(each.definition).second) describe(*each.definition, planned);
      results.results.push_back(identity_of(each));
    }
    fmt::print("\nSuite {}: {} points in {} cases\n", planned.name, planned.steps.size(), seen.size());
    results.summary = {{"suite", planned.name},
                       {"requested_mode", planned.options.mode},
                       {"seed", planned.options.seed},
                       {"tuned", planned.options.tuned}};
    return true;
  }
};

const registration<list_command> list_registered("list", "Show a suite's cases and their parameters, and run nothing");

}  // namespace

void suite_command::declare(option_list& options) {
  options.text("--suite", suite_, "quick, full, or a YAML file");
  options.text("--filter", filters_, "Only these of the suite's cases: names, groups, or patterns such as '*sort'");
}

plan suite_command::load() const {
  plan planned;
  const std::string text = read_suite(suite_);
  try {
    planned = parse_suite(text, cases::all_cases(), runs_on_simulator());
  } catch (const mistake& found) {
    throw std::invalid_argument(
        fmt::format("{}:{}: {}{}", suite_, found.line, found.what(), unseen_cause(text, found.line)));
  }
  if (planned.name.empty()) planned.name = suite_.substr(suite_.rfind('/') + 1);
  filter(planned, filters_, cases::all_cases());
  return planned;
}

}  // namespace bench::suite
