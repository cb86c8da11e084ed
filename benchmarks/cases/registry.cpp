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

definition named_after(const char* file) {
  const std::filesystem::path path(file);
  definition made;
  made.name = path.stem();
  made.group = path.parent_path().filename();
  return made;
}

rejected_case::rejected_case(const char* file, const char* message) noexcept {
  definition made = named_after(file);
  made.summary = "The compiler rejected this case";
  made.build_error = message;
  made.run = [message](const point&, const run_options&) { return outcome{status::build_failure, message}; };
  add_case(std::move(made));
}

}  // namespace bench::cases
