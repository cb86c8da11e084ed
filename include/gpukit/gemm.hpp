// General matrix multiplication. docs/api.md has the rules.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/copy.hpp>
#include <gpukit/gemm/dispatch.hpp>
#include <gpukit/gemm/options.hpp>
#include <gpukit/gemm/plan/plan.hpp>
#include <gpukit/gemm/problem/arguments.hpp>
#include <gpukit/gemm/problem/epilogues.hpp>
#include <gpukit/gemm/problem/gate.hpp>
#include <gpukit/matrix.hpp>
#include <gpukit/runtime.hpp>
#include <vector>

namespace gpukit {

// In each call, `a` is a view or what `scaled`, `gathered` or `grouped` gives, `b` is any of those or what `gated`
// gives, and `options` is a gemm_options or a stream.

/// Enqueues D = alpha·A·B + beta·C. C is only read, and may be D.
template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC, class D,
          layout LayoutD, class Options = gemm_options>
static void gemm(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c, matrix_view<D, LayoutD> d,
                 const Options& options = {}) {
  if constexpr (detail::gemm_types<Vendor, A, B, C, D>::are_valid) {
    const auto& settings = detail::as_gemm_options(options);
    auto views = detail::checked_views(a, b, c, d);
    const auto problem = detail::make_problem(alpha, beta, views, settings);
    detail::check_gemm_reach(views, problem, settings.epilogue(), settings.stream());
    detail::run_gemm<Vendor>(problem, views, settings);
  }
}

/// Enqueues C = alpha·A·B + beta·C.
template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC,
          class Options = gemm_options>
static void gemm(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                 const Options& options = {}) {
  gpukit::gemm<Vendor>(alpha, a, b, beta, c, c, options);
}

/// Enqueues C = A·B.
template <class Vendor = vendor::native, class A, class B, class C, layout LayoutC, class Options = gemm_options>
static void gemm(const A& a, const B& b, matrix_view<C, LayoutC> c, const Options& options = {}) {
  gpukit::gemm<Vendor>(1, a, b, 0, c, c, options);
}

/// The plan that gemm gets for these arguments on the current device.
template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC, class D,
          layout LayoutD, class Options = gemm_options>
static gemm_plan plan_gemm(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                           matrix_view<D, LayoutD> d, const Options& options = {}) {
  gemm_plan plan;
  if constexpr (detail::gemm_types<Vendor, A, B, C, D>::are_valid) {
    const auto& settings = detail::as_gemm_options(options);
    const auto views = detail::checked_views(a, b, c, d);
    const auto problem = detail::make_problem(alpha, beta, views, settings);
    const auto call = detail::planner_for<Vendor>(problem, settings);
    plan = call.as_callers(call.choose(), detail::is_transposed<decltype(views.b), LayoutD, decltype(views.routing)>);
  }
  return plan;
}

template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC,
          class Options = gemm_options>
static gemm_plan plan_gemm(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                           const Options& options = {}) {
  return gpukit::plan_gemm<Vendor>(alpha, a, b, beta, c, c, options);
}

template <class Vendor = vendor::native, class A, class B, class C, layout LayoutC, class Options = gemm_options>
static gemm_plan plan_gemm(const A& a, const B& b, matrix_view<C, LayoutC> c, const Options& options = {}) {
  return gpukit::plan_gemm<Vendor>(1, a, b, 0, c, c, options);
}

/// Every plan that the planner weighs for these arguments, its choice first. Any of them can be forced.
template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC, class D,
          layout LayoutD, class Options = gemm_options>
static std::vector<gemm_plan> gemm_plans(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                                         matrix_view<D, LayoutD> d, const Options& options = {}) {
  std::vector<gemm_plan> plans;
  if constexpr (detail::gemm_types<Vendor, A, B, C, D>::are_valid) {
    const auto& settings = detail::as_gemm_options(options);
    const auto views = detail::checked_views(a, b, c, d);
    const auto problem = detail::make_problem(alpha, beta, views, settings);
    const auto call = detail::planner_for<Vendor>(problem, settings);
    plans = call.plans.all();
    for (gemm_plan& plan : plans)
      plan = call.as_callers(plan, detail::is_transposed<decltype(views.b), LayoutD, decltype(views.routing)>);
  }
  return plans;
}

template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC,
          class Options = gemm_options>
static std::vector<gemm_plan> gemm_plans(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                                         const Options& options = {}) {
  return gpukit::gemm_plans<Vendor>(alpha, a, b, beta, c, c, options);
}

template <class Vendor = vendor::native, class A, class B, class C, layout LayoutC, class Options = gemm_options>
static std::vector<gemm_plan> gemm_plans(const A& a, const B& b, matrix_view<C, LayoutC> c,
                                         const Options& options = {}) {
  return gpukit::gemm_plans<Vendor>(1, a, b, 0, c, c, options);
}

}  // namespace gpukit

#include <gpukit/compat/pop.inc>
