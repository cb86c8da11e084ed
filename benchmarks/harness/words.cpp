#include "harness/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

/// How many letters have to be added, dropped, replaced or swapped with their neighbours.
std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& least = cost[row][column] = row + column;
      if (row == 0 || column == 0) continue;
      const std::size_t replacing = cost[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1);
      least = std::min({replacing, cost[row - 1][column] + 1, cost[row][column - 1] + 1});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        least = std::min(least, cost[row - 2][column - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string normal_name(const std::string& typed) {
  std::string name = typed.substr(0, typed.find_last_not_of(" \t\n") + 1);
  name.erase(0, name.find_first_not_of(" \t\n"));
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    if (letter == '-' || letter == ' ') letter = '_';
  }
  return name;
}

std::string printable(std::string typed) {
  std::replace_if(typed.begin(), typed.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return typed;
}

std::string quote(const std::string& typed) { return "'" + printable(typed) + "'"; }

std::string unknown(const std::string& what, const std::string& typed, const std::vector<std::string>& valid) {
  const std::string start = fmt::format("unknown {} {}", what, quote(typed));
  if (valid.empty()) return start + "; there are none";
  const std::string name = normal_name(typed);
  // Of a name that was cut short, the missing letters hardly count.
  const auto distance = [&](const std::string& other) {
    return name.size() > 2 && other.find(name) != std::string::npos ? 1 : edit_distance(name, other);
  };
  const auto nearest = std::min_element(valid.begin(), valid.end(), [&](const auto& left, const auto& right) {
    return distance(left) < distance(right);
  });
  const std::string message = fmt::format("{}; did you mean '{}'?", start, *nearest);
  return valid.size() == 1 || valid.size() > 10 ? message
                                                : fmt::format("{} Valid are {}", message, fmt::join(valid, ", "));
}

std::string read_choice(const std::string& what, const std::string& typed, const std::vector<std::string>& choices) {
  for (const std::string& choice : choices) {
    if (normal_name(choice) == normal_name(typed)) return choice;
  }
  throw std::invalid_argument(unknown(what, typed, choices));
}

}  // namespace bench
