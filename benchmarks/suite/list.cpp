// gpukit-bench list: the cases, and the values that a suite gives their parameters. It needs no device.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "harness/command.hpp"
#include "harness/words.hpp"
#include "suite/rows.hpp"
#include "suite/selection.hpp"

namespace bench::suite {
namespace {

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

class list_command : public command {
  void declare(option_list& options) override { selection_.declare(options); }
  [[nodiscard]] bool needs_device() const override { return false; }

  bool run(report& results) override {
    const plan planned = selection_.load();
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

  selection selection_;
};

const registration<list_command> list_registered("list", "Show a suite's cases and their parameters, and run nothing");

}  // namespace
}  // namespace bench::suite
