#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"

namespace {

struct common_options {
  std::string json_path;
  int device = 0;
  const bench::registered_command* command = nullptr;
};

void declare(CLI::App& parser, const bench::option& option) {
  const auto add = [&](auto* value) {
    if constexpr (std::is_same_v<decltype(value), bool*>) {
      return parser.add_flag(option.name, *value, option.help);
    } else {
      return parser.add_option(option.name, *value, option.help)->capture_default_str();
    }
  };
  CLI::Option* const added = std::visit(add, option.value);
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
}

void declare(CLI::App& parser, const bench::registered_command& command, common_options& common) {
  for (const bench::option& option : command.instance->options()) declare(parser, option);
  // Inner commands are called back first.
  parser.callback([&] { common.command = common.command != nullptr ? common.command : &command; });
}

void declare_subcommand(CLI::App& parser, const bench::registered_command& command, common_options& common) {
  const std::size_t space = command.name.find(' ');
  CLI::App* const outer = space == std::string::npos ? &parser : parser.get_subcommand(command.name.substr(0, space));
  CLI::App* const subcommand =
      outer->require_subcommand(1)->fallthrough()->add_subcommand(command.name.substr(space + 1), command.summary);
  subcommand->footer("Every command also takes --json [FILE], --device N and --vendor NAME.");
  declare(*subcommand, command, common);
}

void declare_commands(CLI::App& parser, common_options& common) {
  parser.add_option("--json", common.json_path, "Write the results to this file, or with no file to standard output")
      ->expected(0, 1);
  declare(parser, {"--device", &common.device, "Which device to run on"});
  bench::chosen_vendor = bench::vendor_names().front();
  declare(parser, {"--vendor", &bench::chosen_vendor, "Whose traits the kernels use", bench::vendor_names()});

  auto& commands = bench::registered_commands();
  std::sort(commands.begin(), commands.end(),
            [](const auto& left, const auto& right) { return left.name < right.name; });
  for (const bench::registered_command& command : commands) {
    if (bench::implied_command == nullptr) {
      declare_subcommand(parser, command, common);
    } else if (command.name == bench::implied_command) {
      declare(*parser.description(command.summary), command, common);
    }
  }
}

bool run_chosen_command(const CLI::App& parser, const common_options& common) {
  const bench::registered_command* const chosen = common.command;
  if (parser.count("--device") > 0) bench::given_device = common.device;
  std::optional<bench::output> json;
  if (parser.count("--json") > 0) json.emplace(common.json_path);
  bench::report results{chosen->name, {}, {}, {}};
  if (chosen->instance->needs_device()) results.platform = bench::open_device(common.device);
  const bool passed = chosen->instance->run(results);
  results.summary.emplace_back("all_checks_passed", passed);
  if (json) json->write(bench::to_json(results));
  return passed;
}

int run(int argc, char** argv) {
  CLI::App parser("Benchmarks and checks of gpukit's kernels");
  common_options common;
  declare_commands(parser, common);
  CLI11_PARSE(parser, argc, argv);
  return run_chosen_command(parser, common) ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // progress shows through a pipe too
  try {
    return run(argc, argv);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
  }
}
