// What the build puts into the program, so that it needs no checkout where it runs.
#pragma once

#include <map>
#include <string>

namespace bench::suite {

/// The texts of the files in benchmarks/suites, by their stems.
std::map<std::string, std::string> shipped_suites();

/// Ends in "-dirty" if tracked files had changes, and is "unknown" outside a git checkout.
const char* built_commit();

}  // namespace bench::suite
