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
  void clear() { rows_.resize(1); }

  [[nodiscard]] std::string text() const;
  /// Cells are not quoted, so none may hold a comma.
  [[nodiscard]] std::string csv() const;
  void print() const;

 private:
  std::vector<std::vector<std::string>> rows_;  // the headings first
};

}  // namespace bench
