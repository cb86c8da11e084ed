// The options by which `list` and `run` choose points.
#pragma once

#include <string>
#include <vector>

#include "harness/command.hpp"
#include "suite/plan.hpp"

namespace bench::suite {

class suite_command : public command {
 protected:
  void declare(option_list& options) override;
  [[nodiscard]] bool needs_device() const override { return false; }

  /// Throws with the file and line of any mistake.
  [[nodiscard]] plan load() const;

 private:
  std::string suite_ = "quick";
  std::vector<std::string> filters_;
};

}  // namespace bench::suite
