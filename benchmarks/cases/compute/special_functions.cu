// Independent chains of the fast, approximate functions. Each chain settles, so errors do not grow.
#include "cases/case.hpp"

namespace bench::cases::special_functions {
namespace {

constexpr int chains = 8;
constexpr int steps = is_simulated ? 4 : 256;

enum class function : std::uint8_t { exp, log, sin, rsqrt };

template <function Which>
GPUKIT_DEVICE float next(float x) {
  if constexpr (Which == function::exp) return __expf(-x);
  if constexpr (Which == function::log) return __logf(x + 2);
  if constexpr (Which == function::sin) return __sinf(x + 1);
  return rsqrtf(x + 1);
}

double next_on_host(function which, double x) {
  if (which == function::exp) return std::exp(-x);
  if (which == function::log) return std::log(x + 2);
  return which == function::sin ? std::sin(x + 1) : 1 / std::sqrt(x + 1);
}

/// The total counts the steps through the first chain, and takes the ends of all.
template <function Which>
__global__ void __launch_bounds__(block_size) function_kernel(const float* starts, float* totals) {
  float x[chains];
  for (int chain = 0; chain < chains; ++chain) x[chain] = starts[thread_index()] + static_cast<float>(chain) / chains;
  float total = 0;
  for (int step = 0; step < steps; ++step) {
    for (float& each : x) each = next<Which>(each);
    total += x[0];
  }
  for (const float each : x) total += each;
  totals[thread_index()] = total;
}

double total_on_host(function which, double start) {
  double total = 0;
  for (int chain = 0; chain < chains; ++chain) {
    double x = start + static_cast<double>(chain) / chains;
    for (int step = 0; step < steps; ++step) {
      x = next_on_host(which, x);
      if (chain == 0) total += x;
    }
    total += x;
  }
  return total;
}

struct benchmark {
  static constexpr const char* summary = "The fast forms of exp, log, sin and rsqrt in fp32";
  static parameter_list parameters() { return {choice("function", {"exp", "log", "sin", "rsqrt"})}; }

  template <class Vendor>
  static void run(trial& here) {
    if (here.is("function", "exp")) run_as<Vendor, function::exp>(here);
    if (here.is("function", "log")) run_as<Vendor, function::log>(here);
    if (here.is("function", "sin")) run_as<Vendor, function::sin>(here);
    if (here.is("function", "rsqrt")) run_as<Vendor, function::rsqrt>(here);
  }

  template <class Vendor, function Which>
  static void run_as(trial& here) {
    const std::int64_t threads = trial::threads_filling(64);
    const auto starts = here.input<float>(threads, 0, 1);
    const auto totals = here.output<float>(threads);
    here.expect(totals, [&](std::int64_t i) { return total_on_host(Which, starts[i]); }, {1e-4});
    here.measure(throughput(threads * chains * steps, teraops, limit::special_functions), [&](stream_ref stream) {
      gpukit::launch<Vendor>(function_kernel<Which>, cover(threads, stream), starts.data, totals.data);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::special_functions
