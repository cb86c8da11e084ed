// No result is written over. One that has to give up its name goes to earlier/<number>/ beside it.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>

namespace bench {

/// Moves `file` to earlier/1/`name`, or to the first higher number where that name is free. Returns its new path, which
/// is empty if there was no such file.
std::filesystem::path keep_earlier(const std::filesystem::path& file, const std::filesystem::path& name);

/// Renames `from` to `to`. A file of that name is kept as an earlier one, also if another process has just written it.
void move_into_place(const std::filesystem::path& from, const std::filesystem::path& to);

/// A file that is being written for `path`, under a name of its own. It is removed unless it takes that path.
class draft {
 public:
  /// The draft's name ends in `extension`, for a writer that insists on one.
  explicit draft(std::string path, const char* extension = "");
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft();

  [[nodiscard]] const std::string& unfinished_path() const { return unfinished_; }

  void write(const std::string& text) const;
  /// For content that is made piece by piece. `fill` says whether its writes succeeded.
  void write_with(const std::function<bool(std::FILE*)>& fill) const;

  /// An older file is kept as an earlier one, unless it is empty or has the same bytes.
  void publish() const;
  /// For a file that this run has written itself.
  void overwrite() const;

 private:
  std::string path_;
  std::string unfinished_;
};

/// Where results go. The path is checked before the run, so that a bad one costs no measurements.
class output {
 public:
  /// With an empty path this takes over standard output, and all other text goes to standard error.
  explicit output(std::string path);

  /// Of a symbolic link, the file that it leads to.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Call once. A file appears whole or not at all; until then an older one stays as it was, and then it is kept.
  void write(const std::string& text) const;

 private:
  std::string path_;
  int standard_output_ = -1;
};

/// The path of `file_name` in `folder`, which is made if it is missing.
std::string in_output_folder(const std::string& folder, const std::string& file_name);

/// Makes an empty file, or returns false if the name is taken. Of processes that try at once, one succeeds.
bool claim_name(const std::string& path);

}  // namespace bench
