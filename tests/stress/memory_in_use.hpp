#pragma once

#include <unistd.h>

#include <cstddef>
#include <fstream>
#include <gpukit/runtime.hpp>
#include <iostream>
#include <vector>

#include "support/catch.hpp"

namespace test {

/// In MiB. The device's figure counts every process, so these tests need the GPU to themselves.
struct memory_in_use {
  static memory_in_use now() {
    std::size_t free_bytes = 0;
    std::size_t all_bytes = 0;
    gpukit::synchronize_device();
    REQUIRE(cudaMemGetInfo(&free_bytes, &all_bytes) == cudaSuccess);
    double pages = 0;
    double resident_pages = 0;
    REQUIRE(std::ifstream("/proc/self/statm") >> pages >> resident_pages);
    return {static_cast<double>(all_bytes - free_bytes) / 0x1p20, resident_pages * getpagesize() / 0x1p20};
  }

  double device;
  double host;
};

/// Runs `round` twice, for pools and caches to fill, and four times more, in which memory must stay level.
template <class Round>
void check_memory_stays_level(const Round& round) {
  std::vector<memory_in_use> levels;
  for (int turn = 0; turn < 6; ++turn) {
    round();
    levels.push_back(memory_in_use::now());
    std::cout << levels.back().device << " MiB on the device, " << levels.back().host << " on the host\n" << std::flush;
  }
  const memory_in_use before = levels[1];
  const memory_in_use after = levels.back();
  CHECK(after.device - before.device <= 64);  // a pool grows by 32 MiB when more calls happen to overlap
  CHECK(after.host - before.host <= 16);
}

}  // namespace test
