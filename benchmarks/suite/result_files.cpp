#include "suite/result_files.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

#include "harness/output.hpp"
#include "harness/stop_signals.hpp"
#include "suite/rows.hpp"

namespace bench::suite {
namespace {

namespace fs = std::filesystem;

constexpr const char* marker = ".running";

/// The marker is made first, and only by one process. So a name that then has no results belongs to this one.
bool claim(const std::string& path) {
  if (!claim_name(path + marker)) return false;
  const auto is_taken = [&](const char* extension) { return fs::exists(fs::symlink_status(path + extension)); };
  if (!is_taken(".json") && !is_taken(".csv")) return true;
  fs::remove(path + marker);
  return false;
}

void replace(const std::string& path, const std::string& text) {
  const draft file(path);
  file.write(text);
  file.overwrite();
}

bool has_live_run(const std::string& folder, std::int64_t timeout_seconds) {
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, gone)) {
    if (entry.path().extension() != marker) continue;
    const fs::file_time_type saved = entry.last_write_time(gone);
    if (!gone && saved > fs::file_time_type::clock::now() - std::chrono::seconds(timeout_seconds)) return true;
  }
  return false;
}

}  // namespace

result_files::result_files(const std::string& folder, const std::string& wanted) {
  const std::string first = in_output_folder(folder, wanted);
  path_ = first;
  for (int number = 2; !claim(path_); ++number) path_ = first + "-" + std::to_string(number);
}

result_files::~result_files() { std::remove((path_ + marker).c_str()); }

void result_files::save(const report& results) const {
  replace(path_ + ".json", to_json(results));
  replace(path_ + ".csv", to_csv(results));
  std::error_code ignored;
  fs::last_write_time(path_ + marker, fs::file_time_type::clock::now(), ignored);
}

void wait_for_other_runs(const std::string& folder, std::int64_t timeout_seconds) {
  do {
    sleep(1);  // first, so that a rank that started a little later has made its marker
    throw_if_interrupted();
  } while (has_live_run(folder, timeout_seconds));
}

}  // namespace bench::suite
