// The second kernel of a plan that splits K through scratch.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/problem.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/launch.hpp>

namespace gpukit::detail {

inline constexpr int finishing_threads = 256;

/// A thread for each element of C. It adds the parts in their order, so the same bits come out every time.
template <class Vendor, class Problem>
static __global__ void __launch_bounds__(finishing_threads)
    finish_partial_sums_kernel(Problem problem, unsigned elements, fast_divisor rows, fast_divisor columns) {
  constexpr int in_flight = 16;
  using accumulator = typename Problem::accumulator;
  wait_for_prior_kernels<Vendor>();
  let_next_kernel_start<Vendor>();
  const unsigned element = blockIdx.x * finishing_threads + threadIdx.x;
  if (element >= elements) return;

  const accumulator* part = problem.partial_sums + element;
  accumulator sum = 0;
  GPUKIT_NO_UNROLL
  for (int left = problem.splits; left > 0; left -= in_flight) {
    accumulator parts[in_flight];
    GPUKIT_UNROLL
    for (int index = 0; index < in_flight; ++index) {
      parts[index] = index < left ? *part : 0;
      if (index + 1 < left) part += elements;
    }
    GPUKIT_UNROLL
    for (const accumulator value : parts) sum += value;
  }
  const auto [line, column] = columns.divide(static_cast<int>(element));
  const auto [batch, row] = rows.divide(line);
  problem.c(row, column, batch) = problem.result(sum, {row, column, batch});
}

/// The number of elements in C fits an int.
template <class Vendor, class Problem>
static void finish_partial_sums(const Problem& problem, stream_ref stream) {
  const std::int64_t elements = problem.c.batch_count * problem.m() * problem.n();
  detail::launch_dependent<Vendor>(finish_partial_sums_kernel<Vendor, Problem>,
                                   {ceil_div(elements, finishing_threads), finishing_threads, 0, stream}, problem,
                                   static_cast<unsigned>(elements), fast_divisor(static_cast<int>(problem.m())),
                                   fast_divisor(static_cast<int>(problem.n())));
}

}  // namespace gpukit::detail
