#include "cases/support/parameters.hpp"

namespace bench::cases {

sweep::sweep(std::initializer_list<std::int64_t> numbers) : values(numbers.begin(), numbers.end()) {}

sweep powers(std::int64_t first, std::int64_t last, int factor) {
  sweep made{first};
  for (std::int64_t next = first * factor; next <= last; next *= factor) made.values.emplace_back(next);
  return made;
}

parameter count(const char* name, limits valid, const sweep& quick, const sweep& full, const sweep& small) {
  return {name, parameter_kind::count, valid.least, valid.most, {}, quick.values, full.values, small.values};
}

parameter bytes(const char* name, limits valid, const sweep& quick, const sweep& full, const sweep& small) {
  parameter made = count(name, valid, quick, full, small);
  made.kind = parameter_kind::bytes;
  return made;
}

parameter choice(const char* name, std::initializer_list<const char*> choices) {
  const std::vector<std::string> names(choices.begin(), choices.end());
  const std::vector<value> all(names.begin(), names.end());
  return {name, parameter_kind::choice, 0, 0, names, all, all, all};
}

parameter array_size(std::int64_t quick) {
  return bytes("size", {16, 1024_GiB}, {quick}, powers(1_MiB, 4_GiB, 4), {10'000});
}

parameter item_count() { return count("items", {1, 1 << 30}, {1 << 26}, powers(1 << 16, 1 << 28, 4), {10'000}); }

}  // namespace bench::cases
