// The lanes of a warp read words that are `stride` apart. With 32 banks, a stride that shares a factor with 32 makes
// that many lanes wait for one bank; a stride of 0 is a broadcast.
#include "cases/case.hpp"

namespace bench::cases::shared_memory {
namespace {

constexpr int loads_per_round = 32;
constexpr int rounds = is_simulated ? 2 : 256;

template <class Vendor>
__global__ void __launch_bounds__(block_size) shared_kernel(const unsigned* in, int count, int stride, unsigned* sums) {
  unsigned* const table = gpukit::dynamic_shared<unsigned>();
  for (int i = static_cast<int>(threadIdx.x); i < count; i += block_size) table[i] = in[i];
  __syncthreads();
  const volatile unsigned* const mine = table + threadIdx.x % Vendor::warp_size * stride;
  unsigned sum = 0;
  for (int round = 0; round < rounds; ++round) {
    GPUKIT_UNROLL
    for (int load = 0; load < loads_per_round; ++load) sum += mine[load];
  }
  sums[thread_index()] = sum;
}

struct benchmark {
  static constexpr const char* summary = "Reading words from shared memory, with and without bank conflicts";
  static parameter_list parameters() {
    return {count("stride", {0, 128}, {1, 2, 4, 8, 16, 32, 33}, {0, 1, 2, 3, 4, 8, 16, 32, 33, 64}, {0, 1, 33})};
  }

  template <class Vendor>
  static void run(trial& here) {
    const int stride = static_cast<int>(here.number("stride"));
    const int count = (Vendor::warp_size - 1) * stride + loads_per_round;
    const auto in = here.input<unsigned>(count, 0, 1 << 16);
    const auto sums = here.output<unsigned>(trial::threads_filling(8));
    here.expect(sums, [&](std::int64_t i) { return rounds * in.sum(i % Vendor::warp_size * stride, loads_per_round); });
    here.measure(bandwidth(sums.bytes() * rounds * loads_per_round, limit::shared_memory), [&](stream_ref stream) {
      gpukit::launch<Vendor>(shared_kernel<Vendor>, cover(sums.size, stream, count * sizeof(unsigned)), in.data, count,
                             stride, sums.data);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::shared_memory
