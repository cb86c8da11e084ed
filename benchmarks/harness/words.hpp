// Names as people type them.
#pragma once

#include <string>
#include <vector>

namespace bench {

/// In lower case and without outer blanks; hyphens and inner blanks become underscores.
std::string normal_name(const std::string& typed);

/// With control characters replaced, which would break a message's line or command a terminal.
std::string printable(std::string typed);

/// For a message: printable, and in quotes.
std::string quote(const std::string& typed);

/// "unknown case 'cpy'; did you mean 'copy'?", and all of `valid` if they are few.
std::string unknown(const std::string& what, const std::string& typed, const std::vector<std::string>& valid);

/// The one of `choices` that `typed` spells. Throws std::invalid_argument, with the nearest, if there is none.
std::string read_choice(const std::string& what, const std::string& typed, const std::vector<std::string>& choices);

}  // namespace bench
