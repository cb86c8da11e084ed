// A vendor that gpukit does not know, added with no edit to the library: Hygon's DCU, whose compiler is a hipcc.
#include <gpukit/vendor/defaults.hpp>

// What is not said here keeps its cautious default.
struct hygon : gpukit::vendor::defaults {
  static constexpr const char* name = "hygon";
  static constexpr const char* monitor = "hy-smi";
  static constexpr int warp_size = 64;
  static constexpr bool has_fp64 = true;
  static constexpr bool has_shuffles = true;
};

// Makes it the native vendor, in place of the one that the compiler's macros suggest.
#define GPUKIT_VENDOR ::hygon

#include "demo.hpp"

int main() { return demo::run<hygon>(); }
