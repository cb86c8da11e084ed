// Smaller doses for runs under compute-sanitizer. tests/stress/sanitize.sh names the tool.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace test {

inline std::string_view sanitizer_tool() {
  static const char* const name = std::getenv("GPUKIT_SANITIZER_TOOL");  // NOLINT(concurrency-mt-unsafe)
  return name != nullptr ? name : "";
}

/// How often to repeat a call in the hope of a race between kernels, which the tools spread too far apart for one.
inline int repeats(int usual) { return sanitizer_tool().empty() ? usual : usual / 50; }

/// racecheck takes tenths of a second over each GEMM, so it gets one in this many. Odd, as drawn plans come in pairs.
inline int gemm_stride() { return sanitizer_tool() == "racecheck" ? 9 : 1; }

template <class Plan>
std::vector<Plan> thinned(const std::vector<Plan>& plans) {
  std::vector<Plan> kept;
  for (std::size_t index = 0; index < plans.size(); index += gemm_stride()) kept.push_back(plans[index]);
  return kept;
}

}  // namespace test
