// General matrix multiplication. docs/api.md has the rules.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/gemm/dispatch.hpp>
#include <gpukit/gemm/options.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/problem/arguments.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/matrix.hpp>
#include <gpukit/runtime.hpp>
#include <vector>

namespace gpukit {

/// Enqueues C = alpha·A·B + beta·C. `options` is a gemm_options or a stream.
template <class Vendor = vendor::native, class Alpha, class A, layout LayoutA, class B, layout LayoutB, class Beta,
          class C, layout LayoutC, class Options = gemm_options>
static void gemm(Alpha alpha, matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b, Beta beta,
                 matrix_view<C, LayoutC> c, const Options& options = {}) {
  if constexpr (detail::gemm_types<Vendor, A, B, C>::are_valid) {
    const auto& settings = detail::as_gemm_options(options);
    const auto problem = detail::checked_problem(alpha, a, b, beta, c, settings.epilogue());
    detail::check_gemm_reach(problem, a, b, settings.epilogue(), settings.stream());
    detail::run_gemm<Vendor>(problem, settings);
  }
}

/// Enqueues C = A·B.
template <class Vendor = vendor::native, class A, layout LayoutA, class B, layout LayoutB, class C, layout LayoutC,
          class Options = gemm_options>
static void gemm(matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b, matrix_view<C, LayoutC> c,
                 const Options& options = {}) {
  gpukit::gemm<Vendor>(1, a, b, 0, c, options);
}

/// The plan that gemm gets for these arguments on the current device.
template <class Vendor = vendor::native, class A, layout LayoutA, class B, layout LayoutB, class C, layout LayoutC,
          class Options = gemm_options>
static gemm_plan plan_gemm(matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b, matrix_view<C, LayoutC> c,
                           const Options& options = {}) {
  gemm_plan plan;
  if constexpr (detail::gemm_types<Vendor, A, B, C>::are_valid) {
    const auto& settings = detail::as_gemm_options(options);
    const auto problem = detail::checked_problem(1, a, b, 0, c, settings.epilogue());
    const auto call = detail::planner_for<Vendor>(problem, settings);
    plan = call.as_callers(call.choose(), LayoutC);
  }
  return plan;
}

/// Every plan that the planner weighs for these arguments, its choice first. Any of them can be forced.
template <class Vendor = vendor::native, class A, layout LayoutA, class B, layout LayoutB, class C, layout LayoutC,
          class Options = gemm_options>
static std::vector<gemm_plan> gemm_plans(matrix_view<A, LayoutA> a, matrix_view<B, LayoutB> b,
                                         matrix_view<C, LayoutC> c, const Options& options = {}) {
  std::vector<gemm_plan> plans;
  if constexpr (detail::gemm_types<Vendor, A, B, C>::are_valid) {
    const auto& settings = detail::as_gemm_options(options);
    const auto problem = detail::checked_problem(1, a, b, 0, c, settings.epilogue());
    const auto call = detail::planner_for<Vendor>(problem, settings);
    for (const gemm_plan& plan : call.plans.all()) plans.push_back(call.as_callers(plan, LayoutC));
  }
  return plans;
}

}  // namespace gpukit

#include <gpukit/compat/pop.inc>
