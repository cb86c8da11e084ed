#include "suite/selection.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "harness/platform.hpp"
#include "harness/words.hpp"
#include "suite/built_in.hpp"
#include "suite/yaml_tree.hpp"

namespace bench::suite {
namespace {

/// Reads one byte past the limit at most, whatever the file is.
std::string read_suite(const std::string& name) {
  if (const auto shipped = shipped_suites().extract(normal_name(name))) return shipped.mapped();

  std::string text(max_file_bytes + 1, '\0');
  std::FILE* const file = std::fopen(name.c_str(), "rb");
  if (file != nullptr) text.resize(std::fread(text.data(), 1, text.size(), file));
  const int cause = file == nullptr || std::ferror(file) != 0 ? errno : 0;
  if (file != nullptr) std::fclose(file);
  if (cause == 0) return text;
  throw std::system_error(cause, std::generic_category(),
                          fmt::format("--suite is quick, full or a file, and {} cannot be read", quote(name)));
}

}  // namespace

void selection::declare(option_list& options) {
  options.text("--suite", suite_, "quick, full, or a YAML file");
  options.text("--filter", filters_, "Only these of the suite's cases: names, groups, or patterns such as '*sort'");
}

plan selection::load() const {
  plan planned;
  const std::string text = read_suite(suite_);
  try {
    planned = parse_suite(text, cases::all_cases(), runs_on_simulator());
  } catch (const mistake& found) {
    throw std::invalid_argument(
        fmt::format("{}:{}: {}{}", suite_, found.line, found.what(), unseen_cause(text, found.line)));
  }
  if (planned.name.empty()) planned.name = suite_.substr(suite_.rfind('/') + 1);
  filter(planned, filters_, cases::all_cases());
  return planned;
}

}  // namespace bench::suite
