// Independent chains of multiply-adds in registers.
#include "cases/case.hpp"

namespace bench::cases::fma {
namespace {

constexpr int chains = 8;
constexpr int steps_per_round = is_simulated ? 2 : 50;
/// Every sum stays a whole number under 2048, which half holds exactly.
constexpr int rounds = is_simulated ? 2 : 40;

template <class T>
struct scalar {
  static constexpr int lanes = 1;
  GPUKIT_DEVICE static T from(unsigned value, unsigned /*second_lane*/) { return static_cast<T>(value); }
  GPUKIT_DEVICE static T multiply_add(T x, T y, T z) { return x * y + z; }
  GPUKIT_DEVICE static unsigned total(T value) { return static_cast<unsigned>(value); }
};

/// Half runs at its full rate only in pairs.
struct half_pair {
  static constexpr int lanes = 2;
  GPUKIT_DEVICE static __half2 from(unsigned low, unsigned high) {
    return {convert<__half>(low), convert<__half>(high)};
  }
  GPUKIT_DEVICE static __half2 multiply_add(__half2 x, __half2 y, __half2 z) { return __hfma2(x, y, z); }
  GPUKIT_DEVICE static unsigned total(__half2 pair) {
    return static_cast<unsigned>(__low2float(pair) + __high2float(pair));
  }
};

/// The compiler must not know that the ones are 1, or even equal: NVIDIA's second fp16 pipe takes no pair that is one
/// value twice.
template <class Number>
__global__ void __launch_bounds__(block_size)
    fma_kernel(const unsigned* starts, unsigned one, unsigned other_one, unsigned* totals) {
  const auto y = Number::from(one, other_one);
  const auto z = Number::from(other_one, one);
  const unsigned start = starts[thread_index()];
  decltype(Number::from(0, 0)) x[chains];
  for (int chain = 0; chain < chains; ++chain) x[chain] = Number::from(start + chain, start + chains - 1 - chain);
  GPUKIT_NO_UNROLL
  for (int round = 0; round < rounds; ++round) {
    GPUKIT_UNROLL
    for (int step = 0; step < steps_per_round; ++step) {
      for (auto& each : x) each = Number::multiply_add(each, y, z);
    }
  }
  unsigned total = 0;
  for (const auto& each : x) total += Number::total(each);
  totals[thread_index()] = total;
}

struct benchmark {
  static constexpr const char* summary = "Multiply-adds outside the matrix unit";
  static parameter_list parameters() { return {choice("type", {"fp16", "fp32", "fp64", "int32"})}; }

  template <class Vendor>
  static void run(trial& here) {
    if (here.is("type", "fp16")) return run_as<Vendor, half_pair>(here, limit::fp16);
    if (here.is("type", "fp32")) return run_as<Vendor, scalar<float>>(here, limit::fp32);
    if (here.is("type", "int32")) return run_as<Vendor, scalar<unsigned>>(here, limit::int32);
    if constexpr (Vendor::has_fp64) return run_as<Vendor, scalar<double>>(here, limit::fp64);
    trial::skip("no fp64 on this vendor's cards");
  }

  template <class Vendor, class Number>
  static void run_as(trial& here, limit part) {
    constexpr double steps = rounds * steps_per_round;
    const std::int64_t threads = trial::threads_filling(64);
    const auto starts = here.input<unsigned>(threads, 0, 32);
    const auto totals = here.output<unsigned>(threads);
    here.expect(totals,
                [&](std::int64_t i) { return Number::lanes * chains * (starts[i] + (chains - 1) / 2.0 + steps); });

    const double operations = 2 * steps * chains * Number::lanes * threads;
    const figure rate = part == limit::int32 ? throughput(operations, teraops, part) : arithmetic(operations, part);
    here.measure(rate, [&](stream_ref stream) {
      gpukit::launch<Vendor>(fma_kernel<Number>, cover(threads, stream), starts.data, 1, 1, totals.data);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::fma
