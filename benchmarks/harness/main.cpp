#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/platform.hpp"
#include "harness/require.hpp"
#include "harness/stop_signals.hpp"

namespace {

struct common_options {
  std::string json_path;
  std::string architecture = "80";
  std::string command;
};

CLI::App* add_subcommand(CLI::App& parser, const std::string& name) {
  const std::size_t space = name.find(' ');
  CLI::App* const outer = space == std::string::npos ? &parser : parser.get_subcommand(name.substr(0, space));
  CLI::App* const subcommand = outer->require_subcommand(1)->fallthrough()->add_subcommand(name.substr(space + 1));
  return subcommand->footer(std::string("Every command also takes --json [FILE], --device N") +
                            (bench::runs_on_simulator() ? ", --arch 80|90" : "") + " and --vendor NAME.");
}

void declare_commands(CLI::App& parser, common_options& common) {
  parser.add_option("--json", common.json_path, "Write the results to this file, or with no file to standard output")
      ->expected(0, 1);
  bench::option_list options(parser);
  options.number("--device", bench::given_device, "Which device to run on; 0 if not given");
  bench::chosen_vendor = bench::vendor_names().front();
  options.text("--vendor", bench::chosen_vendor, "Whose traits the kernels use", bench::vendor_names());
  if (bench::runs_on_simulator()) {
    options.text("--arch", common.architecture, "Which of NVIDIA's chips to simulate: 90 is Hopper", {"80", "90"});
  }

  for (const auto& [name, command] : bench::registered_commands()) {
    if (bench::implied_command != nullptr && name != bench::implied_command) continue;
    CLI::App* const own = bench::implied_command != nullptr ? &parser : add_subcommand(parser, name);
    bench::option_list own_options(*own->description(command.summary));
    command.instance->declare(own_options);
    // Inner commands are called back first.
    own->callback([&common, &name = name] { common.command = common.command.empty() ? name : common.command; });
  }
}

bool run_chosen_command(const CLI::App& parser, const common_options& common) {
  bench::command& chosen = *bench::registered_commands().at(common.command).instance;
  bench::require(common.architecture == "80" || bench::chosen_vendor == "nvidia",
                 "--arch names one of NVIDIA's chips, but --vendor is {}", bench::chosen_vendor);
  bench::simulate_architecture(std::stoi(common.architecture));
  std::optional<bench::output> json;
  if (parser.count("--json") > 0) json.emplace(common.json_path);
  bench::report results{common.command, {}, {}, {}};
  if (chosen.needs_device()) results.platform = bench::open_device(bench::given_device.value_or(0));
  const bool passed = chosen.run(results);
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
  } catch (const bench::interrupted& stop) {
    // Dying of the signal tells a shell to stop its script too.
    std::signal(stop.signal, SIG_DFL);
    std::raise(stop.signal);
    return 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
  }
}
