#include "harness/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <optional>

#include "harness/words.hpp"

namespace bench {
namespace {

template <class T>
CLI::Option* add(CLI::App& parser, const char* name, T& value, const char* help) {
  CLI::Option* const option = parser.add_option(name, value, help);
  if (option->get_expected_max() > 1) option->delimiter(',');
  return value == T{} ? option : option->capture_default_str();
}

}  // namespace

void option_list::flag(const char* name, bool& value, const char* help) { parser_.add_flag(name, value, help); }

template <class T>
void option_list::text(const char* name, T& value, const char* help, const std::vector<std::string>& choices) {
  CLI::Option* const option = add(parser_, name, value, help);
  if (choices.empty()) return;
  option->type_name(fmt::format("{{{}}}", fmt::join(choices, ",")));
  option->transform([=](const std::string& word) { return read_choice(option->get_name(), word, choices); });
}

/// CLI11's own conversion would take 010 for 8, and knows neither 2^20 nor 1e6.
template <class T>
void option_list::number(const char* name, T& value, const char* help, const number_range& valid) {
  CLI::Option* const option = add(parser_, name, value, help)->type_name(valid.is_bytes ? "SIZE" : "NUMBER");
  option->transform(
      [=](const std::string& word) { return std::to_string(read_number(option->get_name(), word, valid)); });
  if constexpr (std::is_integral_v<T>) option->default_str(number_text(value, valid.is_bytes));
}

template void option_list::text(const char*, std::string&, const char*, const std::vector<std::string>&);
template void option_list::text(const char*, std::vector<std::string>&, const char*, const std::vector<std::string>&);
template void option_list::number(const char*, int&, const char*, const number_range&);
template void option_list::number(const char*, std::int64_t&, const char*, const number_range&);
template void option_list::number(const char*, std::optional<int>&, const char*, const number_range&);
template void option_list::number(const char*, std::vector<int>&, const char*, const number_range&);

}  // namespace bench
