#include "cases/registry.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

namespace bench::cases {
namespace {

std::vector<definition>& registry() {
  static std::vector<definition> cases;
  return cases;
}

auto place_of(const definition& which) {
  const std::vector<std::string> groups = group_names();
  return std::tuple(std::find(groups.begin(), groups.end(), which.group) - groups.begin(), which.group, which.name);
}

}  // namespace

const std::vector<definition>& all_cases() { return registry(); }

void add_case(definition added) {
  std::vector<definition>& cases = registry();
  const auto comes_later = [&](const definition& other) { return place_of(other) > place_of(added); };
  const auto place = std::find_if(cases.begin(), cases.end(), comes_later);
  cases.insert(place, std::move(added));
}

void add_case_of(const char* file, const char* summary, const std::vector<parameter>& parameters,
                 const char* build_error, const runner& run) {
  const std::filesystem::path path(file);
  add_case({path.stem(), path.parent_path().filename(), summary, parameters, build_error, run});
}

rejected_case::rejected_case(const char* file, const char* message) noexcept {
  const auto run = [message](const point&, const run_options&) { return outcome{status::build_failure, message}; };
  add_case_of(file, "The compiler rejected this case", {}, message, run);
}

}  // namespace bench::cases
