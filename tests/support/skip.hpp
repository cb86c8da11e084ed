#pragma once

#include <string>

namespace test {

/// Why this machine cannot run the program's tests, or nothing.
std::string reason_to_skip();

}  // namespace test
