#pragma once

#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <system_error>

#include "harness/output.hpp"

namespace bench::hgemm {

/// Moves a file that this run is to replace to <name>.previous, and on to earlier/ once the new one is there. So after
/// a refusal or a crash, a script finds no old result under the name of a new one.
class earlier_result {
 public:
  earlier_result(const std::string& folder, const std::string& name) : path_(std::filesystem::path(folder) / name) {
    if (!is_file(path_)) return;
    keep_earlier(previous_, name);
    // By way of earlier/, which only one of several runs can move it to.
    if (const auto kept = keep_earlier(path_, name); !kept.empty()) move_into_place(kept, previous_);
  }
  earlier_result(const earlier_result&) = delete;
  earlier_result& operator=(const earlier_result&) = delete;

  ~earlier_result() {
    if (!is_file(previous_)) return;
    if (!is_file(path_)) {
      std::fprintf(stderr, "There is no new %s. An earlier run's is %s\n", path_.c_str(), previous_.c_str());
      return;
    }
    try {
      keep_earlier(previous_, path_.filename());
    } catch (const std::exception& failure) {
      std::fprintf(stderr, "An earlier run's result stays in %s: %s\n", previous_.c_str(), failure.what());
    }
  }

 private:
  static bool is_file(const std::filesystem::path& path) {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(path, unreadable);
  }

  std::filesystem::path path_;
  std::filesystem::path previous_ = path_.string() + ".previous";
};

}  // namespace bench::hgemm
