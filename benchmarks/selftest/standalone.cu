// The self-test as a program of its own, for a machine that has a GPU compiler and nothing else:
//   nvcc -std=c++17 -arch=sm_90a -Iinclude benchmarks/selftest/standalone.cu -o selftest
#include <cstdio>
#include <exception>

#include "selftest.hpp"

int main() try {
  return selftest::run<gpukit::vendor::native>([](const char* /*name*/, const selftest::finding& /*found*/) {}) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
