// Usage: if-gpu COMMAND...
// Runs the command where a GPU can be used. Elsewhere it says why not, and exits as ctest's skipped tests do.
#include <unistd.h>

#include <cstdio>
#include <gpukit/runtime.hpp>

int main(int argc, char** argv) {
  try {
    gpukit::device_count();
  } catch (const gpukit::error& failure) {
    std::printf("Skipped on the GPU: no GPU can be used (%s)\n", failure.what());
    return 77;
  }
  if (argc > 1) execvp(argv[1], argv + 1);
  std::fprintf(stderr, "if-gpu: cannot run %s\n", argc > 1 ? argv[1] : "an empty command");
  return 1;
}
