#include "suite/plan.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "harness/numbers.hpp"
#include "harness/require.hpp"
#include "harness/words.hpp"
#include "suite/yaml_tree.hpp"

namespace bench::suite {
namespace {

using kind = node::kind;
using names = std::vector<std::string>;

constexpr std::int64_t suite_version = 1;
constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

bool contains(const names& all, const std::string& name) {
  return std::find(all.begin(), all.end(), name) != all.end();
}

names case_and_group_names(const std::vector<cases::definition>& known) {
  names all;
  for (const cases::definition& each : known) {
    if (!contains(all, each.group)) all.push_back(each.group);
    all.push_back(each.name);
  }
  return all;
}

names names_of(const cases::definition& which) { return {which.name, which.group, which.group + "/" + which.name}; }

void refuse_other_keys(const node& map, const std::string& what, const names& valid) {
  for (const node& each : map.children) {
    if (!contains(valid, each.key)) throw mistake(each.line, unknown(what, each.key, valid));
  }
}

const std::string& read_text(const node& given, const std::string& name) {
  if (given.is == kind::nothing) throw mistake(given.line, name + " has no value");
  if (given.is != kind::text) throw mistake(given.line, name + " takes a single value here");
  return given.text;
}

/// Gives the line of `given` to a complaint of `read` about its text.
template <class Read>
auto read_with(const node& given, const std::string& name, const Read& read) {
  try {
    return read(read_text(given, name));
  } catch (const std::invalid_argument& failure) {
    throw mistake(given.line, failure.what());
  }
}

std::string read_choice(const node& given, const std::string& name, const names& choices) {
  return read_with(given, name, [&](const std::string& text) { return bench::read_choice(name, text, choices); });
}

std::int64_t read_number(const node& given, const std::string& name, const number_range& valid) {
  return read_with(given, name, [&](const std::string& text) {
    require(text.find('-', 1) == std::string::npos, "{}: {} is not one number; a range is {{from: 1, to: 8}}", name,
            quote(text));
    // In brackets, YAML splits 1,024 into 1 and 024.
    require(text[0] != '0' || text[1] < '0' || text[1] > '9', "{}: {} starts with a zero; write numbers without commas",
            name, quote(text));
    return bench::read_number(name, text, valid);
  });
}

void require_room(const node& given, std::size_t points) {
  require_at(given.line, points <= max_points, "this takes the suite over the limit of {} points", max_points);
}

cases::value read_value(const node& given, const cases::parameter& parameter) {
  if (parameter.kind == cases::parameter_kind::choice) return read_choice(given, parameter.name, parameter.choices);
  const bool is_bytes = parameter.kind == cases::parameter_kind::bytes;
  return read_number(given, parameter.name, {parameter.least, parameter.most, is_bytes});
}

/// {from: 1KiB, to: 1GiB, times: 4} or {from: 1, to: 32, step: 1}. With neither, each value is twice the last.
void add_range(const node& range, const cases::parameter& parameter, std::vector<cases::value>& values) {
  refuse_other_keys(range, "key of a range", {"from", "to", "times", "step"});
  const node* const from = range.find("from");
  const node* const to = range.find("to");
  const node* const times = range.find("times");
  const node* const step = range.find("step");
  if (from == nullptr || to == nullptr) throw mistake(range.line, "a range needs 'from' and 'to'");
  if (times != nullptr && step != nullptr) throw mistake(range.line, "a range takes 'times' or 'step', not both");

  const bool is_bytes = parameter.kind == cases::parameter_kind::bytes;
  const std::int64_t addend = step != nullptr ? read_number(*step, "step", {1, largest, is_bytes}) : 0;
  const std::int64_t factor = times != nullptr ? read_number(*times, "times", {2, largest}) : 2;
  std::int64_t value = std::get<std::int64_t>(read_value(*from, parameter));
  const std::int64_t last = std::get<std::int64_t>(read_value(*to, parameter));
  require_at(range.line, value <= last, "the range runs backwards, from {} to {}", from->text, to->text);
  if (value == 0 && addend == 0) throw mistake(range.line, "a range from 0 needs a 'step'");
  while (true) {
    values.emplace_back(value);
    require_room(range, values.size());
    if (addend != 0 ? addend > last - value : factor > last / value) return;
    value = addend != 0 ? value + addend : value * factor;
  }
}

std::vector<cases::value> read_values(const node& given, const cases::parameter& parameter) {
  std::vector<cases::value> values;
  for (const node& item : given.is == kind::list ? given.children : std::vector{given}) {
    if (item.is == kind::map && parameter.kind != cases::parameter_kind::choice) {
      add_range(item, parameter, values);
    } else {
      values.push_back(read_value(item, parameter));
    }
  }
  if (values.empty()) throw mistake(given.line, parameter.name + " has no value");
  return values;
}

/// Every combination of the values in `given`, and of the defaults for what it leaves out.
std::vector<cases::point> sweep(const cases::definition& which, const node& given, cases::scale scale) {
  std::vector<cases::point> points(1);
  if (!which.build_error.empty()) return points;  // its parameters are unknown

  names valid;
  for (const cases::parameter& parameter : which.parameters) valid.push_back(parameter.name);
  refuse_other_keys(given, which.name + " parameter", valid);
  for (const cases::parameter& parameter : which.parameters) {
    const node* const chosen = given.find(parameter.name);
    const std::vector<cases::value> values =
        chosen != nullptr ? read_values(*chosen, parameter) : parameter.defaults(scale);
    require_room(given, points.size() * values.size());
    for (const cases::point& point : std::exchange(points, {})) {
      for (const cases::value& value : values) points.emplace_back(point)[parameter.name] = value;
    }
  }
  return points;
}

/// An entry is "name" or "name: {parameters}". Both come back as the second.
node read_entry(const node& entry) {
  if (entry.is == kind::text) return {kind::nothing, entry.line, "", normal_name(entry.text)};
  require_at(entry.line, entry.is == kind::map && !entry.children.empty(),
             "an entry of cases is a name, or a name with parameters: '- copy: {{size: 64MiB}}'");
  const node& first = entry.children.front();
  require_at(entry.children.back().line,
             entry.children.size() == 1 && (first.is == kind::map || first.is == kind::nothing),
             "an entry names one case and indents its parameters below it, or says '- copy: {{size: 64MiB}}'");
  return first;
}

std::vector<step> read_steps(const node& entries, const std::vector<cases::definition>& known, cases::scale scale) {
  require_at(entries.line, entries.is == kind::list && !entries.children.empty(),
             "cases has to be a list of one or more entries, such as '- copy'");
  std::vector<step> steps;
  std::set<std::pair<std::string, cases::point>> seen;
  std::size_t given_points = 0;
  for (const node& each : entries.children) {
    const node entry = read_entry(each);
    bool is_known = contains(cases::group_names(), entry.key) && entry.children.empty();
    for (const cases::definition& which : known) {
      if (!contains(names_of(which), entry.key)) continue;
      is_known = true;
      require_at(entry.line, entry.key != which.group || entry.children.empty(),
                 "{} is a group, and only a case takes parameters", entry.key);
      for (const cases::point& point : sweep(which, entry, scale)) {
        if (seen.emplace(which.name, point).second) steps.push_back({&which, point});
        ++given_points;
      }
      require_at(each.line, given_points - steps.size() <= max_repeats,
                 "this takes the suite over the limit of {} repeated points", max_repeats);
      require_room(entry, steps.size());
    }
    if (!is_known) throw mistake(entry.line, unknown("case", entry.key, case_and_group_names(known)));
  }
  return steps;
}

}  // namespace

plan parse_suite(const std::string& text, const std::vector<cases::definition>& known, bool is_simulated) {
  const node root = parse_yaml(text);
  if (root.is != kind::map) throw mistake(root.line, "a suite is a map of keys, such as 'cases: [copy, fma]'");
  // First, because a newer version may have keys that this one lacks.
  if (const node* const version = root.find("version")) {
    require_at(version->line, read_number(*version, "version", {1, largest}) <= suite_version,
               "the suite has version {}, but this program reads version {}; update gpukit", version->text,
               suite_version);
  }
  refuse_other_keys(root, "key", {"version", "name", "defaults", "mode", "seed", "tuned", "timeout", "cases"});

  plan planned;
  cases::scale scale = cases::scale::quick;
  for (const node& each : root.children) {
    if (each.key == "name") planned.name = printable(read_text(each, each.key));
    if (each.key == "mode") planned.options.mode = read_choice(each, each.key, cases::mode_names());
    if (each.key == "seed") planned.options.seed = read_number(each, each.key, {0, (1 << 24) - 1});
    if (each.key == "timeout") planned.timeout_seconds = read_number(each, "timeout in seconds", {1, 86400});
    if (each.key == "defaults" && read_choice(each, each.key, {"quick", "full"}) == "full") scale = cases::scale::full;
    if (each.key == "tuned") {
      const std::string answer = read_choice(each, "tuned value", {"true", "false", "yes", "no", "on", "off"});
      planned.options.tuned = contains({"true", "yes", "on"}, answer);
    }
  }
  const node* const entries = root.find("cases");
  if (entries == nullptr) throw mistake(root.line, "the key 'cases' is missing");
  planned.steps = read_steps(*entries, known, is_simulated ? cases::scale::small : scale);
  return planned;
}

void filter(plan& planned, const std::vector<std::string>& patterns, const std::vector<cases::definition>& known) {
  if (patterns.empty()) return;
  std::set<const cases::definition*> wanted;
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const std::string& name) {
      return fnmatch(normal_name(pattern).c_str(), name.c_str(), 0) == 0;
    };
    bool is_used = false;
    for (const step& each : planned.steps) {
      const names all = names_of(*each.definition);
      if (std::none_of(all.begin(), all.end(), matches)) continue;
      wanted.insert(each.definition);
      is_used = true;
    }
    if (is_used) continue;
    const names all = case_and_group_names(known);
    throw std::invalid_argument(std::any_of(all.begin(), all.end(), matches)
                                    ? fmt::format("--filter: {} is not in the suite {}", quote(pattern), planned.name)
                                    : "--filter: " + unknown("case", pattern, all));
  }
  const auto is_unwanted = [&](const step& each) { return wanted.count(each.definition) == 0; };
  planned.steps.erase(std::remove_if(planned.steps.begin(), planned.steps.end(), is_unwanted), planned.steps.end());
}

std::string text_of(const cases::value& value, const cases::parameter& parameter) {
  if (const auto* choice = std::get_if<std::string>(&value)) return *choice;
  return number_text(std::get<std::int64_t>(value), parameter.kind == cases::parameter_kind::bytes);
}

std::string point_text(const step& which) {
  std::string text;
  for (const cases::parameter& parameter : which.definition->parameters) {
    text += (text.empty() ? "" : " ") + parameter.name + "=" + text_of(which.point.at(parameter.name), parameter);
  }
  return text;
}

}  // namespace bench::suite
