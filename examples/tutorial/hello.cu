// Step 1: a kernel runs once for each thread of each block.
#include <cstdio>
#include <gpukit/runtime.hpp>

__global__ void say_hello() {
  const int block = blockIdx.x;
  const int thread = threadIdx.x;
  printf("Hello from block %d, thread %d\n", block, thread);
}

int main() try {
  std::printf("Hello from the CPU\n");

  // Two blocks of four threads. Both forms mean the same, but only a GPU compiler parses <<<>>>, and only `launch`
  // throws when the launch fails.
#ifdef GPUKIT_SIMULATE
  gpukit::launch(say_hello, {2, 4});
#else
  say_hello<<<2, 4>>>();
#endif

  // A launch returns at once, so wait for the kernel before the program ends.
  gpukit::stream_ref().synchronize();
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
