#pragma once

#include <string>
#include <vector>

namespace bench {

/// Text in aligned columns. A column whose cells are all numbers (or "-") is aligned to the right.
class table {
 public:
  explicit table(std::vector<std::string> headings);

  /// Cells that are left out at the end stay empty.
  void add_row(std::vector<std::string> cells);

  [[nodiscard]] std::string text() const;
  void print() const;

 private:
  std::vector<std::vector<std::string>> rows_;  // the headings first
};

}  // namespace bench
