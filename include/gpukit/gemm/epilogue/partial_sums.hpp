// The second kernel of a plan that splits K through scratch.
#pragma once

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/gemm/epilogue/finish.hpp>
#include <gpukit/runtime/fast_divisor.hpp>
#include <gpukit/runtime/launch.hpp>
#include <utility>

namespace gpukit::detail {

inline constexpr int finishing_threads = 256;

/// Turns the number of an element into its place in D.
struct element_order {
  fast_divisor columns;
  fast_divisor rows;
  fast_divisor inner_batches;
};

/// Each thread finishes `Elements` of D, and loads up to `Parts` of each at once. It adds the parts in their order, so
/// the same bits come out every time.
template <class Vendor, class Result, int Elements, int Parts>
static __global__ void __launch_bounds__(finishing_threads)
    finish_partial_sums_kernel(Result result, unsigned elements, element_order order) {
  using accumulator = typename Result::accumulator;
  constexpr int products = Result::products;
  pdl_wait<Vendor>();
  pdl_launch_dependents<Vendor>();
  const unsigned first = blockIdx.x * (Elements * finishing_threads) + threadIdx.x;
  if (first >= elements) return;
  const auto exists = [&](int own) { return own == 0 || first + own * finishing_threads < elements; };

  const auto with_place = [&](int own, const auto& use) {
    const auto [line, column] = order.columns.divide(static_cast<int>(first + own * finishing_threads));
    const auto [batch, row] = order.rows.divide(line);
    const auto [outer_batch, inner_batch] = order.inner_batches.divide(batch);
    use(output_corner(result, row, column, inner_batch, outer_batch), position{row, column, batch});
  };
  // C comes with the sums. Later, each load of it would have to wait for the store to D before it.
  pack<typename Result::output, 1> c[Elements] = {};
  GPUKIT_UNROLL
  for (int own = 0; own < Elements && result.reads_c(); ++own) {
    if (exists(own))
      with_place(own, [&](const auto& corner, position /*at*/) { c[own] = detail::load_pack<1>(corner.c(0, 0)); });
  }

  const accumulator* part = result.partial_sums + first;
  accumulator sums[Elements * products] = {};
  GPUKIT_NO_UNROLL
  for (int left = result.splits; left > 0; left -= Parts) {
    accumulator loaded[Parts][Elements * products];
    GPUKIT_UNROLL
    for (int index = 0; index < Parts; ++index) {
      GPUKIT_UNROLL
      for (int sum = 0; sum < Elements * products; ++sum) {
        const int own = sum / products;
        loaded[index][sum] =
            index < left && exists(own) ? part[sum % products * elements + own * finishing_threads] : 0;
      }
      if (index + 1 < left) part += products * elements;
    }
    GPUKIT_UNROLL
    for (int sum = 0; sum < Elements * products; ++sum) {
      accumulator subtotal = loaded[0][sum];
      GPUKIT_UNROLL
      for (int index = 1; index < Parts; ++index) subtotal += loaded[index][sum];
      sums[sum] += subtotal;
    }
  }
  GPUKIT_UNROLL
  for (int own = 0; own < Elements; ++own) {
    if (!exists(own)) return;
    with_place(own, [&](const auto& corner, position at) {
      *corner.d(0, 0) = detail::finish(result, &sums[own * products], column_run<1>{at}, [&] { return c[own]; })[0];
    });
  }
}

/// The number of sums in a part fits an int. Only a small D has many parts, and it needs all the threads that it can
/// get.
template <class Vendor, class Result>
static void finish_partial_sums(const Result& result, stream_ref stream) {
  const std::int64_t elements = result.batches() * result.m() * result.n();
  const auto [kernel, each] = result.splits > 8 ? std::pair{&finish_partial_sums_kernel<Vendor, Result, 1, 16>, 1}
                                                : std::pair{&finish_partial_sums_kernel<Vendor, Result, 4, 4>, 4};
  const auto divisor = [](std::int64_t count) { return fast_divisor(static_cast<int>(count)); };
  const element_order order{divisor(result.n()), divisor(result.m()), divisor(result.d.batch_count)};
  detail::launch_dependent<Vendor>(kernel, {ceil_div(elements, each * finishing_threads), finishing_threads, 0, stream},
                                   result, static_cast<unsigned>(elements), order);
}

}  // namespace gpukit::detail
