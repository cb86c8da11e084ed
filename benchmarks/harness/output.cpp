#include "harness/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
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

auto writer_of(const std::string& text) {
  return [&text](std::FILE* file) { return std::fwrite(text.data(), 1, text.size(), file) == text.size(); };
}

bool have_same_bytes(const std::string& first_path, const std::string& second_path) {
  std::ifstream first(first_path);
  std::ifstream second(second_path);
  const auto next_piece = [](std::ifstream& file) {
    std::string piece(1 << 16, '\0');
    piece.resize(file.read(piece.data(), piece.size()).gcount());
    return piece;
  };
  while (first && second && next_piece(first) == next_piece(second)) {
    if (first.eof() && second.eof()) return true;
  }
  return false;
}

constexpr const char* earlier_name = "earlier";

fs::path made_folder(fs::path folder, fs::perms permissions) {
  std::error_code ignored;  // it shows when a file is made there
  if (fs::create_directory(folder, ignored)) fs::permissions(folder, permissions, ignored);
  return folder;
}

/// Throws if what stands beside `file` would stop it from being kept.
void require_room_for_earlier(const fs::path& file) {
  const fs::path inside = file.parent_path() / earlier_name / ".";
  if (access(inside.c_str(), W_OK) == 0 || errno == ENOENT) return;
  throw std::system_error(errno, std::generic_category(),
                          "cannot keep the older " + file.string() + " in " + inside.parent_path().string());
}

}  // namespace

fs::path keep_earlier(const fs::path& file, const fs::path& name) {
  if (!fs::exists(fs::symlink_status(file))) return {};
  // Both levels get the permissions of the file's folder, so that all who share it can keep their results. Those of the
  // upper level cannot be copied: another process may have made it, and not yet set them.
  const fs::path results = fs::absolute(file).parent_path();
  const fs::perms permissions = fs::status(results).permissions();
  const fs::path earlier = made_folder(results / earlier_name, permissions);
  for (int number = 1;; ++number) {
    fs::path kept = made_folder(earlier / std::to_string(number), permissions) / name;
    if (!claim_name(kept)) continue;
    if (std::rename(file.c_str(), kept.c_str()) == 0) return kept;
    const int cause = errno;
    fs::remove(kept);
    if (cause == ENOENT) return {};  // another process has kept it
    throw std::system_error(cause, std::generic_category(), "cannot move " + file.string() + " to " + kept.string());
  }
}

/// A link, unlike a renaming, fails if the name is taken. Some file systems have no links.
void move_into_place(const fs::path& from, const fs::path& to) {
  while (link(from.c_str(), to.c_str()) != 0) {
    if (errno != EEXIST) return fs::rename(from, to);
    keep_earlier(to, to.filename());
  }
  fs::remove(from);
}

// A process id would not be unique among the hosts or containers that share a folder.
draft::draft(std::string path, const char* extension)
    : path_(std::move(path)),
      unfinished_(fmt::format("{}.unfinished.{}{}", path_, std::random_device()(), extension)) {}

draft::~draft() { std::remove(unfinished_.c_str()); }

void draft::write(const std::string& text) const { write_with(writer_of(text)); }

void draft::write_with(const std::function<bool(std::FILE*)>& fill) const {
  require_written(write_and_close(std::fopen(unfinished_.c_str(), "wx"), fill), path_);
}

void draft::publish() const {
  std::error_code absent;
  if (fs::file_size(path_, absent) == 0) fs::remove(path_);  // as mktemp leaves it
  if (have_same_bytes(unfinished_, path_)) {
    fs::last_write_time(path_, fs::file_time_type::clock::now(), absent);
  } else {
    move_into_place(unfinished_, path_);
  }
}

void draft::overwrite() const { require_written(std::rename(unfinished_.c_str(), path_.c_str()) == 0, path_); }

output::output(std::string path) : path_(std::move(path)) {
  if (path_.empty()) {
    standard_output_ = dup(STDOUT_FILENO);
    require_written(standard_output_ >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0, "to standard output");
    return;
  }
  const fs::file_status found = fs::status(path_);
  if (fs::exists(found) && !fs::is_regular_file(found)) throw std::runtime_error(path_ + " is not a regular file");
  // Only a link is resolved, since that fails if another run moves the file just then.
  path_ = fs::is_symlink(path_) ? fs::weakly_canonical(fs::absolute(path_)) : fs::absolute(path_);
  require_written(access(fs::path(path_).parent_path().c_str(), W_OK) == 0, path_);
  if (fs::exists(found)) require_room_for_earlier(path_);
}

void output::write(const std::string& text) const {
  if (path_.empty()) {
    require_written(write_and_close(fdopen(standard_output_, "w"), writer_of(text)), "to standard output");
    return;
  }
  const draft file(path_);
  file.write(text);
  file.publish();
}

std::string in_output_folder(const std::string& folder, const std::string& file_name) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw std::system_error(failure, "cannot make the folder '" + folder + "'");
  return fs::path(folder) / file_name;
}

bool claim_name(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "wx");
  if (file == nullptr && errno == EEXIST) return false;
  require_written(file != nullptr && std::fclose(file) == 0, path);
  return true;
}

}  // namespace bench
