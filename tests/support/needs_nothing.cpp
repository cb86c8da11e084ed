#include <string>

#include "skip.hpp"

std::string test::reason_to_skip() { return {}; }
