#include <gpukit/runtime.hpp>
#include <string>

#include "skip.hpp"

std::string test::reason_to_skip() {
  try {
    return gpukit::device_count() > 0 ? "" : "no GPU";
  } catch (const gpukit::error& failure) {
    return std::string("no GPU (") + failure.what() + ")";
  }
}
