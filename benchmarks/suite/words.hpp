// Names and numbers as people type them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench::suite {

/// In lower case and without outer blanks; hyphens and inner blanks become underscores.
std::string normal_name(const std::string& typed);

/// For a message: in quotes, with control characters replaced.
std::string quote(const std::string& typed);

/// "unknown case 'cpy'; did you mean 'copy'?", and all of `valid` if they are few.
std::string unknown(const std::string& what, const std::string& typed, const std::vector<std::string>& valid);

/// Reads 4096, 1e6, 2^20, 16M or 1.5Ki. A size in bytes may end in B: 64MiB, 64 MB. Exact: nothing is rounded.
/// Throws std::invalid_argument, saying what is wrong.
std::int64_t parse_number(const std::string& typed, bool is_bytes);

/// 65536 is "64KiB". `parse_number` reads it back.
std::string bytes_text(std::int64_t bytes);

}  // namespace bench::suite
