// The timing modes, by the names that commands and suite files give them.
#pragma once

#include <gpukit/timing/results.hpp>
#include <stdexcept>
#include <string>

namespace bench {

inline gpukit::timing_mode mode_named(const std::string& name) {
  using mode = gpukit::timing_mode;
  for (const mode each : {mode::single, mode::stream, mode::mixed, mode::sustained, mode::graph}) {
    if (name == gpukit::name_of(each)) return each;
  }
  throw std::invalid_argument("there is no timing mode '" + name + "'");
}

}  // namespace bench
