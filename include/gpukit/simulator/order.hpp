// The order in which the simulator runs threads and blocks. A kernel without races gives one answer in all of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gpukit/compat/visibility.hpp>
#include <random>
#include <vector>

namespace gpukit {

struct simulation_order {
  enum class kind : std::uint8_t { forward, backward, shuffled };

  kind direction = kind::forward;
  std::uint32_t seed = 0;

  static simulation_order forward() { return {kind::forward, 0}; }
  static simulation_order backward() { return {kind::backward, 0}; }
  static simulation_order shuffled(std::uint32_t seed) { return {kind::shuffled, seed}; }
};

namespace detail::simulator {

GPUKIT_PROCESS_WIDE inline thread_local simulation_order current_order;

/// 0 … count-1 in the current order.
inline std::vector<std::int64_t> in_current_order(std::int64_t count) {
  std::vector<std::int64_t> indices(count);
  // <numeric> would put std::reduce beside the many kernels of that name.
  for (std::int64_t index = 0; index < count; ++index) indices[index] = index;
  if (current_order.direction == simulation_order::kind::backward) std::reverse(indices.begin(), indices.end());
  if (current_order.direction == simulation_order::kind::shuffled) {
    std::shuffle(indices.begin(), indices.end(), std::mt19937(current_order.seed));
  }
  return indices;
}

}  // namespace detail::simulator

/// While it lives, kernels that this host thread launches run in the given order.
class scoped_simulation_order {
 public:
  explicit scoped_simulation_order(simulation_order order) : previous_(detail::simulator::current_order) {
    detail::simulator::current_order = order;
  }
  scoped_simulation_order(const scoped_simulation_order&) = delete;
  scoped_simulation_order& operator=(const scoped_simulation_order&) = delete;
  ~scoped_simulation_order() { detail::simulator::current_order = previous_; }

 private:
  simulation_order previous_;
};

}  // namespace gpukit
