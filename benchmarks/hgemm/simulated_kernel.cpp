// The contestant's file as the simulator gets it. One that only a GPU's compiler takes must not stop the build, so
// compile-or-stand-in then compiles this again with GPUKIT_STAND_IN.
#ifndef GPUKIT_STAND_IN
#include "custom_kernel.cu"  // NOLINT(bugprone-suspicious-include)
#else
#include <gpukit/runtime.hpp>
#include <stdexcept>

void custom_hgemm(const gpukit::half*, const gpukit::half*, gpukit::half*, int, int, int) {
  throw std::runtime_error(
      "custom_kernel.cu did not compile for the simulator. docs/simulator.md says what it takes in place of <<<>>>");
}
#endif
