// A run's files: NAME.json and NAME.csv, and NAME.running for as long as it lasts.
#pragma once

#include <cstdint>
#include <string>

#include "harness/report.hpp"

namespace bench::suite {

class result_files {
 public:
  /// Makes the folder and claims `wanted`, or `wanted` with a number if another run has it.
  result_files(const std::string& folder, const std::string& wanted);
  result_files(const result_files&) = delete;
  result_files& operator=(const result_files&) = delete;
  ~result_files();

  /// Without an extension.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Replaces this run's own files, each whole or not at all.
  void save(const report& results) const;

 private:
  std::string path_;
};

/// Returns once no run in `folder` has saved within `timeout_seconds` without finishing.
void wait_for_other_runs(const std::string& folder, std::int64_t timeout_seconds);

}  // namespace bench::suite
