// The second kernel of a plan that splits K through scratch.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/launch.hpp>
#include <utility>

namespace gpukit::detail {

inline constexpr int finishing_threads = 256;

/// Each thread finishes `Elements` of C, and loads up to `Parts` of each at once. It adds the parts in their order, so
/// the same bits come out every time.
template <class Vendor, class Problem, int Elements, int Parts>
static __global__ void __launch_bounds__(finishing_threads)
    finish_partial_sums_kernel(Problem problem, unsigned elements, fast_divisor rows, fast_divisor columns) {
  using accumulator = typename Problem::accumulator;
  pdl_wait<Vendor>();
  pdl_launch_dependents<Vendor>();
  const unsigned first = blockIdx.x * (Elements * finishing_threads) + threadIdx.x;
  if (first >= elements) return;
  const auto exists = [&](int own) { return own == 0 || first + own * finishing_threads < elements; };

  const accumulator* part = problem.partial_sums + first;
  accumulator sums[Elements] = {};
  GPUKIT_NO_UNROLL
  for (int left = problem.splits; left > 0; left -= Parts) {
    accumulator loaded[Parts][Elements];
    GPUKIT_UNROLL
    for (int index = 0; index < Parts; ++index) {
      GPUKIT_UNROLL
      for (int own = 0; own < Elements; ++own) {
        loaded[index][own] = index < left && exists(own) ? part[own * finishing_threads] : 0;
      }
      if (index + 1 < left) part += elements;
    }
    GPUKIT_UNROLL
    for (int own = 0; own < Elements; ++own) {
      accumulator subtotal = loaded[0][own];
      GPUKIT_UNROLL
      for (int index = 1; index < Parts; ++index) subtotal += loaded[index][own];
      sums[own] += subtotal;
    }
  }
  GPUKIT_UNROLL
  for (int own = 0; own < Elements; ++own) {
    if (!exists(own)) return;
    const auto [line, column] = columns.divide(static_cast<int>(first + own * finishing_threads));
    const auto [batch, row] = rows.divide(line);
    detail::finish_element(problem, sums[own], {row, column, batch}, &problem.c(row, column, batch));
  }
}

/// The number of elements in C fits an int. Only a small C has many parts, and it needs all the threads that it can
/// get.
template <class Vendor, class Problem>
static void finish_partial_sums(const Problem& problem, stream_ref stream) {
  const std::int64_t elements = problem.c.batch_count * problem.m() * problem.n();
  const auto [kernel, each] = problem.splits > 8 ? std::pair{&finish_partial_sums_kernel<Vendor, Problem, 1, 16>, 1}
                                                 : std::pair{&finish_partial_sums_kernel<Vendor, Problem, 4, 4>, 4};
  const std::int64_t blocks = ceil_div(elements, each * finishing_threads);
  detail::launch_dependent<Vendor>(kernel, {blocks, finishing_threads, 0, stream}, problem,
                                   static_cast<unsigned>(elements), fast_divisor(static_cast<int>(problem.m())),
                                   fast_divisor(static_cast<int>(problem.n())));
}

}  // namespace gpukit::detail
