#include "harness/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace bench {
namespace {

namespace fs = std::filesystem;

void require_written(bool succeeded, const std::string& path) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

bool write_and_close(std::FILE* file, const std::function<bool(std::FILE*)>& fill) {
  if (file == nullptr) return false;
  const bool written = fill(file);
  return std::fclose(file) == 0 && written;
}

}  // namespace

output::output(std::string path) : path_(std::move(path)) {
  if (path_.empty()) {
    standard_output_ = dup(STDOUT_FILENO);
    require_written(standard_output_ >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0, "to standard output");
    return;
  }
  if (fs::exists(path_) && !fs::is_regular_file(path_)) throw std::runtime_error(path_ + " is not a regular file");
  path_ = fs::weakly_canonical(fs::absolute(path_));
  require_written(access(fs::path(path_).parent_path().c_str(), W_OK) == 0, path_);
}

void output::write(const std::string& text) const {
  write_with([&](std::FILE* file) { return std::fputs(text.c_str(), file) >= 0; });
}

void output::write_with(const std::function<bool(std::FILE*)>& fill) const {
  if (path_.empty()) {
    require_written(write_and_close(fdopen(standard_output_, "w"), fill), "to standard output");
    return;
  }
  const std::string unfinished = path_ + ".unfinished." + std::to_string(getpid());
  const bool written =
      write_and_close(std::fopen(unfinished.c_str(), "w"), fill) && std::rename(unfinished.c_str(), path_.c_str()) == 0;
  if (written) return;
  const int cause = errno;
  std::remove(unfinished.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + path_);
}

std::string in_output_folder(const std::string& folder, const std::string& file_name) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw std::system_error(failure, "cannot make the folder '" + folder + "'");
  return fs::path(folder) / file_name;
}

}  // namespace bench
