// Finds a GEMM's fastest plan by timing. docs/api.md has the rules.
#pragma once

#include <gpukit/compat/push.inc>

#include <algorithm>
#include <cstdint>
#include <gpukit/gemm.hpp>
#include <gpukit/measure.hpp>
#include <vector>

namespace gpukit {

/// Times the plans that the planner thinks likeliest, each on a cold cache, and returns the fastest. The results go to
/// a buffer of its own, so C and D stay as they are. It waits for the device.
template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC, class D,
          layout LayoutD, class Options = gemm_options>
static gemm_plan tune_gemm(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                           matrix_view<D, LayoutD> d, const Options& options = {}) {
  constexpr std::size_t most_plans = 24;
  constexpr std::int64_t alignment = 256;
  const auto& settings = detail::as_gemm_options(options);
  detail::require(!settings.stream().is_capturing(), "tune_gemm",
                  "the stream is being captured; tune before the capture");
  std::vector<gemm_plan> plans = gpukit::gemm_plans<Vendor>(alpha, a, b, beta, c, d, settings);
  plans.resize(detail::smaller(plans.size(), most_plans));
  if (plans.size() < 2 || d.empty()) return plans.empty() ? gemm_plan{} : plans.front();

  // The plans depend on D's strides and alignment.
  device_buffer<unsigned char> memory(detail::footprint_of(d).span() + alignment);
  d.data = reinterpret_cast<D*>(memory.data() + reinterpret_cast<std::uintptr_t>(d.data) % alignment);
  std::vector<contender> contenders;
  contenders.reserve(plans.size());
  for (const gemm_plan& plan : plans) {
    contenders.emplace_back(gpukit::to_string(plan), [&, plan](stream_ref stream) {
      gpukit::gemm<Vendor>(alpha, a, b, beta, c, d, settings.stream(stream).plan(plan));
    });
  }
  const auto briefly =
      measure_options(settings.stream()).warm_up(milliseconds(1)).time_limit(milliseconds(10)).samples(9, 41);
  const std::vector<measurement> times = gpukit::compare<Vendor>(contenders, briefly).results;
  const auto is_faster = [](const measurement& left, const measurement& right) { return left.median < right.median; };
  return plans[std::min_element(times.begin(), times.end(), is_faster) - times.begin()];
}

template <class Vendor = vendor::native, class Alpha, class A, class B, class Beta, class C, layout LayoutC,
          class Options = gemm_options>
static gemm_plan tune_gemm(Alpha alpha, const A& a, const B& b, Beta beta, matrix_view<C, LayoutC> c,
                           const Options& options = {}) {
  return gpukit::tune_gemm<Vendor>(alpha, a, b, beta, c, c, options);
}

template <class Vendor = vendor::native, class A, class B, class C, layout LayoutC, class Options = gemm_options>
static gemm_plan tune_gemm(const A& a, const B& b, matrix_view<C, LayoutC> c, const Options& options = {}) {
  return gpukit::tune_gemm<Vendor>(1, a, b, 0, c, c, options);
}

}  // namespace gpukit

#include <gpukit/compat/pop.inc>
