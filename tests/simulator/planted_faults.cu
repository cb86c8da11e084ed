// Usage: planted-faults global|shared|dynamic|local|alignment
// A kernel with that fault, for the sanitizers to catch through the simulator's fibers.
#include <gpukit/runtime.hpp>

namespace {

struct alignas(8) own_vector {
  int x, y;
};

__global__ void write_past_end(int* global, char fault, int end) {
  __shared__ int shared[4];
  int local[4] = {};
  __syncthreads();
  if (fault == 'a') reinterpret_cast<own_vector*>(global + 1)->x = 1;
  if (fault == 's') shared[end] = 1;
  int* const array = fault == 'g' ? global : fault == 'd' ? gpukit::dynamic_shared<int>() : local;
  array[end] = 1;
  *global = shared[0] + local[0];
}

}  // namespace

int main(int argc, char** argv) {
  gpukit::device_buffer<int> global(4);
  if (argc == 2) gpukit::launch(write_past_end, {1, 2, global.size_bytes()}, global.data(), *argv[1], 4);
}
