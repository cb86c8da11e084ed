// Benchmarks that can be trusted: measure one piece of work, or compare several.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/runtime.hpp>
#include <gpukit/timer.hpp>
#include <gpukit/timing/comparison_run.hpp>
#include <gpukit/timing/contender.hpp>
#include <gpukit/timing/options.hpp>
#include <gpukit/timing/results.hpp>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit {
namespace detail {

template <class Vendor>
static std::vector<measurement> run_comparison(const char* call, const std::vector<contender>& contenders,
                                               const measure_settings& settings, stream_ref given_stream) {
  require(!contenders.empty(), call, "the list of contenders is empty");
  for (const contender& each : contenders) require(each.work != nullptr, call, "the work is an empty function");
  check(api::take_pending_error(), "a call made before gpukit::", call);

  // The default stream cannot be captured, and pays for being ordered with all others.
  std::optional<gpukit::stream> own_stream;
  const stream_ref stream = given_stream.get() != nullptr ? given_stream : stream_ref(own_stream.emplace());
  check_can_be_timed(call, stream);
  return comparison_run<Vendor>(call, detail::kernels_of_this_file<Vendor>(), settings, stream).run(contenders);
}

}  // namespace detail

/// Times `work`, which enqueues one call into the stream that it is given. See `contender` for its forms.
template <class Vendor = vendor::native>
static measurement measure(const contender& work, const measure_options& options = {}) {
  return detail::run_comparison<Vendor>("measure", {work}, settings_of(options), options.stream()).front();
}

/// Times the contenders in shuffled turns, so that drift in the clock or the machine falls on all alike.
template <class Vendor = vendor::native>
static comparison compare(const std::vector<contender>& contenders, const measure_options& options = {}) {
  const detail::measure_settings& settings = settings_of(options);
  return {detail::run_comparison<Vendor>("compare", contenders, settings, options.stream()), settings.tolerance};
}

/// `compare(a, b, c)`, or `compare(a, b, c, options)`.
template <class Vendor = vendor::native, class... More>
static comparison compare(const contender& first, const contender& second, const More&... more) {
  std::vector<contender> contenders{first, second};
  measure_options options;
  [[maybe_unused]] const auto take = [&](const auto& argument) {
    if constexpr (std::is_convertible_v<decltype(argument), contender>) {
      contenders.emplace_back(argument);
    } else {
      options = argument;
    }
  };
  (take(more), ...);
  return gpukit::compare<Vendor>(contenders, options);
}

}  // namespace gpukit

#include <gpukit/compat/pop.inc>
