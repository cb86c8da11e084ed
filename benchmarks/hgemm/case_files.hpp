// The contest's files. A matrix is two int32, its rows and columns, then its halves, row-major. All is little-endian.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::hgemm {

inline constexpr const char* first_case = "data/input/Case1_768x768x768";
inline constexpr const char* a_file_name = "A_matrix.bin";
inline constexpr const char* b_file_name = "B_matrix.bin";
inline constexpr std::size_t header_bytes = 8;
inline constexpr std::size_t element_bytes = 2;

/// The header as it lies in the file. It and the halves are copied as they are, since the host is little-endian too.
struct matrix_size {
  std::int32_t rows;
  std::int32_t columns;

  [[nodiscard]] std::int64_t elements() const { return std::int64_t{rows} * columns; }
  [[nodiscard]] std::uintmax_t file_bytes() const { return header_bytes + elements() * element_bytes; }
  /// Over 2 TiB, which no device holds.
  [[nodiscard]] bool is_absurd() const { return elements() > std::int64_t{1} << 40; }
};

/// `start` is the beginning of a file that is `file_bytes` long. Throws std::invalid_argument, with the cause, unless
/// the file holds exactly one matrix. Takes any bytes, and touches no file.
matrix_size parse_header(std::string_view start, std::uintmax_t file_bytes);

std::string format_header(matrix_size size);

struct matrix_file {
  std::string path;
  matrix_size size;
};

struct contest_case {
  std::string name;
  matrix_file a;
  matrix_file b;

  [[nodiscard]] int m() const { return a.size.rows; }
  [[nodiscard]] int n() const { return b.size.columns; }
  [[nodiscard]] int k() const { return a.size.columns; }
  [[nodiscard]] double flops() const { return 2.0 * m() * n() * k(); }
};

/// The last name in the folder's path.
std::string case_name(const std::string& folder);

/// Reads the headers alone. Throws, naming the file and the cause, unless the two matrices can be multiplied.
contest_case open_case(const std::string& folder);

/// The cases' folders within `folder`, Case9 before Case10. Throws if there is none.
std::vector<std::string> find_cases(const std::string& folder);

/// Calls `take(offset, bytes)` for each piece of the elements, so that the host never holds a whole matrix.
void read_elements(const matrix_file& file, const std::function<void(std::size_t, std::string_view)>& take);

}  // namespace bench::hgemm
