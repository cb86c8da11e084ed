#include "hgemm/case_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "harness/require.hpp"

namespace bench::hgemm {
namespace {

namespace fs = std::filesystem;

/// The next `count` bytes of `file`, which was opened from `path`.
std::string read_bytes(std::ifstream& file, const std::string& path, std::size_t count) {
  std::string bytes(count, '\0');
  if (file.read(bytes.data(), bytes.size())) return bytes;
  const char* const cause = file.eof() ? "it has become shorter" : std::strerror(errno);
  throw std::runtime_error(fmt::format("cannot read {}: {}", path, cause));
}

matrix_file open_matrix(const fs::path& path) {
  try {
    require(fs::exists(path), "no such file; `gpukit-bench hgemm generate` makes the cases");
    require(fs::is_regular_file(path), "not a regular file");
    const std::uintmax_t bytes = fs::file_size(path);
    std::ifstream file(path);
    return {path, parse_header(read_bytes(file, path, std::min<std::uintmax_t>(bytes, header_bytes)), bytes)};
  } catch (const std::invalid_argument& cause) {
    throw std::invalid_argument(fmt::format("{}: {}", path.string(), cause.what()));
  }
}

bool is_case(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_directory(folder, unreadable) &&
         (folder.filename().string().rfind("Case", 0) == 0 || fs::exists(folder / a_file_name, unreadable) ||
          fs::exists(folder / b_file_name, unreadable));
}

}  // namespace

matrix_size parse_header(std::string_view start, std::uintmax_t file_bytes) {
  require(start.size() >= header_bytes, "the file is too short: it has {} bytes, and the header alone takes {}",
          start.size(), header_bytes);
  matrix_size size{};
  std::memcpy(&size, start.data(), header_bytes);
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(fmt::format("the header's size is {} x {}, {}", size.rows, size.columns, cause));
  };
  if (size.rows < 0 || size.columns < 0) refuse("which is negative");
  if (size.elements() == 0) refuse("which is empty");
  if (size.is_absurd()) {
    refuse("which is absurd: too large for any device. A matrix starts with two little-endian int32");
  }
  if (file_bytes != size.file_bytes()) {
    refuse(fmt::format("for which the file is too {}: it has {} bytes in place of {}",
                       file_bytes < size.file_bytes() ? "short" : "long", file_bytes, size.file_bytes()));
  }
  return size;
}

std::string format_header(matrix_size size) { return {reinterpret_cast<const char*>(&size), header_bytes}; }

std::string case_name(const std::string& folder) {
  return (fs::current_path() / folder / "").lexically_normal().parent_path().filename();
}

contest_case open_case(const std::string& folder) {
  contest_case found{case_name(folder), open_matrix(fs::path(folder) / a_file_name),
                     open_matrix(fs::path(folder) / b_file_name)};
  require(found.a.size.columns == found.b.size.rows, "K differs: it is {} in {} and {} in {}", found.a.size.columns,
          found.a.path, found.b.size.rows, found.b.path);
  return found;
}

std::vector<std::string> find_cases(const std::string& folder) {
  std::vector<std::string> cases;
  if (fs::is_directory(folder)) {
    for (const fs::path& entry : fs::directory_iterator(folder)) {
      if (is_case(entry)) cases.push_back(entry);
    }
  }
  require(!cases.empty(),
          "there is no case in {}: each is a folder with {} and {}, and `gpukit-bench hgemm generate` makes them",
          folder, a_file_name, b_file_name);
  std::sort(cases.begin(), cases.end(), [](const std::string& left, const std::string& right) {
    return strverscmp(left.c_str(), right.c_str()) < 0;
  });
  return cases;
}

void read_elements(const matrix_file& file, const std::function<void(std::size_t, std::string_view)>& take) {
  constexpr std::size_t piece_bytes = std::size_t{4} << 20;
  std::ifstream source(file.path);
  read_bytes(source, file.path, header_bytes);
  const std::size_t bytes = file.size.elements() * element_bytes;
  for (std::size_t offset = 0; offset < bytes; offset += piece_bytes) {
    take(offset, read_bytes(source, file.path, std::min(piece_bytes, bytes - offset)));
  }
}

}  // namespace bench::hgemm
