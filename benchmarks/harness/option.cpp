#include "harness/option.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/words.hpp"

namespace bench {
namespace {

struct word_reader {
  const option& declared;
  const std::vector<std::string>& words;
  std::string name = declared.name.substr(declared.name.rfind(',') + 1);

  void operator()(bool* flag) const { *flag = true; }

  template <class T>
  void operator()(T* value) const {
    store(words.back(), *value);
  }

  template <class T>
  void operator()(std::vector<T>* values) const {
    values->clear();
    for (const std::string& word : words) store(word, values->emplace_back());
  }

  void store(const std::string& word, std::string& text) const {
    text = declared.choices.empty() ? word : read_choice(name, word, declared.choices);
  }

  template <class Number>
  void store(const std::string& word, Number& number) const {
    number = read_number(name, word, declared.valid);
  }
};

struct value_writer {
  bool is_bytes;

  std::string operator()(std::int64_t number) const { return number_text(number, is_bytes); }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const std::optional<int>& number) const { return number ? (*this)(*number) : ""; }

  template <class T>
  std::string operator()(const std::vector<T>& values) const {
    std::vector<std::string> words(values.size());
    std::transform(values.begin(), values.end(), words.begin(), *this);
    return fmt::to_string(fmt::join(words, ","));
  }
};

}  // namespace

bool option::takes_several() const {
  return std::holds_alternative<std::vector<int>*>(value) || std::holds_alternative<std::vector<std::string>*>(value);
}

std::string option::kind_text() const {
  if (!choices.empty()) return fmt::format("{{{}}}", fmt::join(choices, ","));
  if (std::holds_alternative<std::string*>(value) || std::holds_alternative<std::vector<std::string>*>(value)) {
    return "TEXT";
  }
  return valid.is_bytes ? "SIZE" : "NUMBER";
}

std::string option::value_text() const {
  return std::visit([&](const auto* held) { return value_writer{valid.is_bytes}(*held); }, value);
}

void option::read(const std::vector<std::string>& words) const { std::visit(word_reader{*this, words}, value); }

}  // namespace bench
