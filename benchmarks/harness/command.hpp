// A command of gpukit-bench lives in one file and registers itself:
//   const bench::registration<my_command> registered("name", "One line for --help");
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "harness/report.hpp"

namespace bench {

struct option {
  /// As typed: "--shape".
  std::string name;
  /// Holds the default. A bool makes a flag, and a vector an option that may be repeated.
  std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::vector<std::string>*> value;
  std::string help;
  /// If not empty, any other value is refused.
  std::vector<std::string> choices = {};
};

class command {
 public:
  command() = default;
  command(const command&) = delete;
  command& operator=(const command&) = delete;
  virtual ~command() = default;

  /// Those beyond --json, --device and --vendor, which every command has.
  virtual std::vector<option> options() { return {}; }

  /// Prints for a reader and fills `results` for --json. Returns whether every check passed.
  /// An exception ends the program with its message.
  virtual bool run(report& results) = 0;
};

struct registered_command {
  std::string name;
  std::string summary;
  std::unique_ptr<command> instance;
};

inline std::vector<registered_command>& registered_commands() {
  static std::vector<registered_command> commands;
  return commands;
}

template <class Command>
struct registration {
  registration(const char* name, const char* summary) noexcept {
    registered_commands().push_back({name, summary, std::make_unique<Command>()});
  }
};

}  // namespace bench
