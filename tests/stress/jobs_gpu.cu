#include <algorithm>
#include <atomic>
#include <cstdint>
#include <gpukit/copy.hpp>
#include <gpukit/gemm.hpp>
#include <gpukit/reduce.hpp>
#include <memory>
#include <numeric>
#include <vector>

#include "stress/job.hpp"
#include "support/pattern.hpp"

namespace test {
namespace {

using gpukit::gemm_plan;
using gpukit::half;
using gpukit::row_major;
using gpukit::stream_ref;
using std::int64_t;

__global__ void compare_and_poison(std::uint8_t* output, const std::uint8_t* expected, int64_t bytes,
                                   job::tally* tally) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index == 0) atomicAdd(&tally->checks, 1);
  if (index >= bytes) return;
  if (output[index] != expected[index]) atomicAdd(&tally->wrong_bytes, 1);
  output[index] = 0xff;
}

template <class T>
auto upload(const std::vector<T>& values, int64_t offset = 0) {
  return std::make_shared<guarded<T>>(values, offset);
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

struct square {
  __device__ int64_t operator()(float value) const { return static_cast<int64_t>(value * value); }
};

void add_array_reductions(std::vector<job>& jobs, int seed) {
  const int64_t count = 300007 + 1000 * seed;
  std::vector<float> values = pattern<float>(count, seed);
  const int64_t lowest = 1234 * (seed + 1);
  const int64_t highest = count - lowest;
  values[lowest] = static_cast<float>(-60 - seed);
  values[highest] = static_cast<float>(60 + seed);
  const std::vector<float> total{std::accumulate(values.begin(), values.end(), 0.0F)};
  const auto exact = converted<int64_t>(values);
  const std::vector<int64_t> squares{std::inner_product(exact.begin(), exact.end(), exact.begin(), int64_t{0})};
  const auto in = upload(values, seed % 4);
  const auto zeros = upload(std::vector<float>(count));
  const auto scratch = std::make_shared<gpukit::device_buffer<char>>(gpukit::reduce_scratch_bytes);

  jobs.emplace_back("sum", total, [=](float* out, stream_ref stream) { gpukit::sum(in->data(), count, out, stream); });
  jobs.emplace_back("minimum", std::vector{values[lowest]},
                    [=](float* out, stream_ref stream) { gpukit::minimum(in->data(), count, out, stream); });
  jobs.emplace_back("maximum", std::vector{values[highest]},
                    [=](float* out, stream_ref stream) { gpukit::maximum(in->data(), count, out, stream); });
  jobs.emplace_back("argmin", std::vector{lowest},
                    [=](int64_t* out, stream_ref stream) { gpukit::argmin(in->data(), count, out, stream); });
  jobs.emplace_back("argmax", std::vector{highest},
                    [=](int64_t* out, stream_ref stream) { gpukit::argmax(in->data(), count, out, stream); });
  jobs.emplace_back("reduce with its own scratch", total, [=](float* out, stream_ref stream) {
    gpukit::reduce(in->data(), count, out, gpukit::op::plus{}, 0, gpukit::reduce_options(stream).scratch(*scratch));
  });
  jobs.emplace_back("transform_reduce", squares, [=](int64_t* out, stream_ref stream) {
    gpukit::transform_reduce(in->data(), count, out, gpukit::op::plus{}, square{}, 0, stream);
  });
  jobs.emplace_back("dot", squares,
                    [=](int64_t* out, stream_ref stream) { gpukit::dot(in->data(), in->data(), count, out, stream); });
  jobs.emplace_back("relative_error", std::vector{1.0F}, [=](float* out, stream_ref stream) {
    gpukit::relative_error(zeros->data(), in->data(), count, out, stream);
  });
}

/// The longer way through each matrix takes two passes.
void add_matrix_calls(std::vector<job>& jobs, int64_t rows, int64_t columns, int seed) {
  const int64_t count = rows * columns;
  const std::vector<float> values = pattern<float>(count, seed);
  std::vector<float> of_rows(rows);
  std::vector<float> of_columns(columns);
  std::vector<float> transpose(count);
  for (int64_t index = 0; index < count; ++index) {
    of_rows[index / columns] += values[index];
    of_columns[index % columns] += values[index];
    transpose[index % columns * rows + index / columns] = values[index];
  }
  const auto in = upload(values, rows % 2);
  const auto matrix = [=] { return row_major(in->data(), rows, columns); };
  const auto value = static_cast<float>(seed);

  jobs.emplace_back("sum of each row", of_rows,
                    [=](float* out, stream_ref stream) { gpukit::sum(gpukit::each_row(matrix()), out, stream); });
  jobs.emplace_back("sum of each column", of_columns,
                    [=](float* out, stream_ref stream) { gpukit::sum(gpukit::each_column(matrix()), out, stream); });
  jobs.emplace_back("copy", values,
                    [=](float* out, stream_ref stream) { gpukit::copy(in->data(), count, out, stream); });
  jobs.emplace_back("transposing and converting copy", converted<half>(transpose), [=](half* out, stream_ref stream) {
    gpukit::copy(matrix(), gpukit::col_major(out, rows, columns), stream);
  });
  jobs.emplace_back("fill", std::vector<float>(count, value),
                    [=](float* out, stream_ref stream) { gpukit::fill(out, count, value, stream); });
}

struct {
  std::atomic<int> tiled, shares_loads, splits_in_cluster, splits_in_scratch, repacks;
} plans_run;

void count_as_run(const gemm_plan& plan) {
  plans_run.tiled += plan.kernel != gpukit::gemm_kernel::hopper;
  plans_run.shares_loads += plan.cluster_m * plan.cluster_n > 1;
  plans_run.splits_in_cluster += plan.cluster_split > 1;
  plans_run.splits_in_scratch += plan.scratch_split > 1;
  plans_run.repacks += plan.repacks_a || plan.repacks_b;
}

struct gemm_shape {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t batches = 1;
};

/// The batch shares B.
std::vector<float> product_on_host(gemm_shape of, const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> c(of.batches * of.m * of.n);
  for (int64_t row = 0; row < of.batches * of.m; ++row) {
    for (int64_t k = 0; k < of.k; ++k) {
      for (int64_t column = 0; column < of.n; ++column)
        c[row * of.n + column] += a[row * of.k + k] * b[k * of.n + column];
    }
  }
  return c;
}

/// The job's calls alternate between the planner's choice and each plan in turn. Small integers make all of them exact.
template <bool AddsBias>
job gemm_job(const char* name, gemm_shape of, int seed) {
  const std::vector<float> a_values = pattern<float>(of.batches * of.m * of.k, seed, -2, 2);
  const std::vector<float> b_values = pattern<float>(of.k * of.n, seed + 77, -3, 3);
  const std::vector<float> bias_values = pattern<float>(of.n, seed);
  std::vector<float> expected = product_on_host(of, a_values, b_values);
  for (std::size_t index = 0; AddsBias && index < expected.size(); ++index)
    expected[index] += bias_values[index % of.n];

  const auto call = [of, a_memory = upload(converted<half>(a_values)), b_memory = upload(converted<half>(b_values)),
                     bias = upload(bias_values)](half* out, stream_ref stream, std::vector<gemm_plan>& plans,
                                                 int turn) {
    const auto a = gpukit::batched(row_major(a_memory->data(), of.m, of.k), of.batches, of.m * of.k);
    const auto b = row_major(b_memory->data(), of.k, of.n);
    const auto c = gpukit::batched(row_major(out, of.m, of.n), of.batches, of.m * of.n);
    const auto run = [&](const auto& options) {
      if (turn % 2 == 0) return gpukit::gemm(a, b, c, options);
      if (plans.empty()) plans = gpukit::gemm_plans(a, b, c, options);
      const gemm_plan& plan = plans.at(turn / 2 % plans.size());
      gpukit::gemm(a, b, c, options.plan(plan));
      count_as_run(plan);
    };
    if constexpr (AddsBias) {
      run(gpukit::gemm_options(stream).epilogue(gpukit::op::bias(bias->data())));
    } else {
      run(gpukit::gemm_options(stream));
    }
  };
  return {name, converted<half>(expected),
          [call, plans = std::vector<gemm_plan>(), turn = 0](half* out, stream_ref stream) mutable {
            call(out, stream, plans, turn++);
          }};
}

}  // namespace

void job::check(stream_ref stream) {
  gpukit::launch(compare_and_poison, {expected_.size() / 256 + 1, 256, 0, stream}, output_.data(), expected_.data(),
                 expected_.size(), tally_.data());
}

job::tally job::read_tally() const {
  REQUIRE((output_.read() == std::vector<std::uint8_t>(output_.size(), poison<std::uint8_t>())));
  return tally_.to_vector().front();
}

std::vector<job> every_call(int seed) {
  std::vector<job> jobs;
  jobs.push_back(gemm_job<false>("gemm", {640, 768, 192}, seed));
  jobs.push_back(gemm_job<false>("deep gemm", {48, 64, 16384}, seed));
  jobs.push_back(gemm_job<false>("unaligned gemm", {129, 257, 1001}, seed));
  jobs.push_back(gemm_job<false>("batched gemm", {136, 264, 72, 40}, seed));
  jobs.push_back(gemm_job<true>("gemm with an epilogue", {200, 328, 1536}, seed));
  add_array_reductions(jobs, seed);
  add_matrix_calls(jobs, 3, 70001, seed);
  add_matrix_calls(jobs, 20000, 12, seed);
  return jobs;
}

job gemm_with_large_scratch() {
  constexpr int64_t side = 2048;
  constexpr int parts = bytes_of_large_scratch / (side * side * sizeof(float));
  constexpr int64_t depth = 64 * parts;
  const auto eighths = upload(std::vector<half>(side * depth, half(0.125F)));
  return {"gemm with large scratch", std::vector<half>(side * side, half(float{parts})),
          [=](half* out, stream_ref stream) {
            const auto a = row_major(eighths->data(), side, depth);
            const auto b = row_major(eighths->data(), depth, side);
            const auto c = row_major(out, side, side);
            gemm_plan plan = gpukit::plan_gemm(a, b, c);
            plan.cluster_split = 1;
            plan.ping_pong = false;
            plan.tail = {};
            plan.scratch_split = parts;
            gpukit::gemm(a, b, c, gpukit::gemm_options(stream).plan(plan));
          }};
}

void check_gemm_plans_were_varied() {
  CHECK(plans_run.tiled > 0);
  CHECK(plans_run.splits_in_scratch > 0);
  if (!gpukit::detail::current_target<gpukit::vendor::native>().has_wgmma) return;
  CHECK(plans_run.shares_loads > 0);
  CHECK(plans_run.splits_in_cluster > 0);
  CHECK(plans_run.repacks > 0);
}

}  // namespace test
