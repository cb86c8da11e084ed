#include "suite/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

#include "harness/launchers.hpp"
#include "suite/words.hpp"

namespace bench::suite {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

std::int64_t number_in(const char* variable) {
  try {
    return parse_number(std::getenv(variable), false);
  } catch (const std::invalid_argument& failure) {
    throw std::invalid_argument(fmt::format("the variable {}: {}", variable, failure.what()));
  }
}

}  // namespace

job_place find_job_place() {
  for (const auto& [rank, local_rank, ranks] : launchers) {
    if (!is_set(rank) || !is_set(local_rank)) continue;
    const std::int64_t own = number_in(rank);
    return {own, number_in(local_rank), is_set(ranks) ? number_in(ranks) : own + 1};
  }
  return {};
}

int device_for(const job_place& place, int devices) {
  if (place.local_rank < devices) return static_cast<int>(place.local_rank);
  // A launcher that binds each rank to a card shows it that card alone.
  constexpr std::array bindings{"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                "MACA_VISIBLE_DEVICES"};
  if (devices == 1 && std::any_of(bindings.begin(), bindings.end(), is_set)) return 0;
  throw std::invalid_argument(
      fmt::format("local rank {} has no device of its own: this host shows {}. Start one rank for each device",
                  place.local_rank, devices));
}

}  // namespace bench::suite
