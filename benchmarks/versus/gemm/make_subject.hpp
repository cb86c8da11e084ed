// For the subject_*.cu files alone.
#pragma once

#include <gpukit/gemm.hpp>
#include <tuple>

#include "harness/vendors.hpp"
#include "versus/gemm/subject.hpp"

namespace bench::gemm {

template <char Layout, class T>
auto packed_view(T* data, std::int64_t rows, std::int64_t columns, std::int64_t batch) {
  if constexpr (Layout == 'r') {
    return gpukit::batched(gpukit::row_major(data, rows, columns), batch, rows * columns);
  } else {
    return gpukit::batched(gpukit::col_major(data, rows, columns), batch, rows * columns);
  }
}

/// `views(operands)` gives the call's A, B, C and D.
template <class Vendor, class Options, class Views>
static subject subject_of(const gemm_case& problem, const operands& example, const Options& given, const Views& views) {
  const Options options = problem.tells_of_held ? given.max_multiprocessors(planned_multiprocessors(problem)) : given;
  const int beta = problem.adds == addend::none ? 0 : 1;
  const auto enqueue = [views, beta, options](const operands& on, const std::optional<gpukit::gemm_plan>& plan) {
    const auto [a, b, c, d] = views(on);
    gpukit::gemm<Vendor>(1, a, b, beta, c, d, plan ? options.plan(*plan) : options);
  };
  const auto [a, b, c, d] = views(example);
  const auto checked = gpukit::detail::make_problem(1, beta, gpukit::detail::checked_views(a, b, c, d), options);
  const auto call = gpukit::detail::planner_for<Vendor>(checked, options);
  return {gpukit::plan_gemm<Vendor>(1, a, b, beta, c, d, options),
          gpukit::gemm_plans<Vendor>(1, a, b, beta, c, d, options), enqueue, call.plans.gemm(), call.plans.device()};
}

/// `b_of(view)` makes the call's B of the stored one.
template <class Vendor, class Input, class Output, char A, char B, char C, class Options, class BOf>
static subject make_subject(const gemm_case& problem, const operands& example, const Options& options,
                            const BOf& b_of) {
  const auto views = [problem, b_of](const operands& on) {
    const auto output = [&](auto* data) { return packed_view<C>(data, problem.m, problem.n, problem.batch); };
    return std::tuple(
        packed_view<A>(static_cast<const Input*>(on.a), problem.m, problem.k, problem.batch),
        b_of(packed_view<B>(static_cast<const Input*>(on.b), problem.k, problem.b_columns(), problem.batch)),
        output(static_cast<const Output*>(on.added)), output(static_cast<Output*>(on.c)));
  };
  return subject_of<Vendor>(problem, example, options, views);
}

template <class Vendor, class Input, class Output, char A, char B, char C, class Options>
static subject make_subject(const gemm_case& problem, const operands& example, const Options& options) {
  return make_subject<Vendor, Input, Output, A, B, C>(problem, example, options, [](auto b) { return b; });
}

}  // namespace bench::gemm
