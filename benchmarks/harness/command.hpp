// A command of gpukit-bench lives in one file and registers itself:
//   const bench::registration<my_command> registered("name", "One line for --help");
// The name "outer inner" puts it under the `group` that is registered as "outer".
#pragma once

#include <map>
#include <memory>
#include <string>

#include "harness/options.hpp"
#include "harness/report.hpp"

namespace bench {

class command {
 public:
  command() = default;
  command(const command&) = delete;
  command& operator=(const command&) = delete;
  virtual ~command() = default;

  /// The options beyond --json, --device and --vendor, which every command has.
  virtual void declare(option_list& /*options*/) {}

  /// If not, the command runs where there is no device, or opens one itself and fills in the report's platform.
  [[nodiscard]] virtual bool needs_device() const { return true; }

  /// Prints for a reader and fills `results` for --json. Returns whether every check passed.
  /// An exception ends the program with its message.
  virtual bool run(report& results) = 0;
};

/// Holds other commands, one of which has to be named.
class group : public command {
  bool run(report& /*results*/) override { return false; }
};

/// A program that is one command alone sets this to the command's name.
inline const char* implied_command = nullptr;

struct registered_command {
  std::string summary;
  std::unique_ptr<command> instance;
};

/// By name, so a group comes before its commands.
inline std::map<std::string, registered_command>& registered_commands() {
  static std::map<std::string, registered_command> commands;
  return commands;
}

template <class Command>
struct registration {
  registration(const char* name, const char* summary) noexcept {
    registered_commands()[name] = {summary, std::make_unique<Command>()};
  }
};

}  // namespace bench
