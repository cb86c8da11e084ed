// The whole method, for one contender or many: check, size the samples, warm up, take turns, report.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <gpukit/timing/report.hpp>
#include <gpukit/timing/sampler.hpp>
#include <gpukit/timing/stopping_rule.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace gpukit::detail {

/// The order of turns, shuffled anew for each round. It has its own generator because <random> is slow to compile.
class turn_order {
 public:
  explicit turn_order(std::size_t contenders) {
    for (std::size_t index = 0; index < contenders; ++index) order_.push_back(index);
  }

  const std::vector<std::size_t>& next_round() {
    for (std::size_t left = order_.size(); left > 1; --left) {
      state_ = state_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator
      std::swap(order_[left - 1], order_[(state_ >> 33U) % left]);
    }
    return order_;
  }

 private:
  std::vector<std::size_t> order_;
  std::uint64_t state_ = 1;
};

inline namespace GPUKIT_RUNTIME {

template <class Vendor>
class comparison_run {
 public:
  comparison_run(const char* call, const timing_kernels& kernels, const measure_settings& settings, stream_ref stream)
      : call_(call),
        settings_(settings),
        mode_(settings.mode == timing_mode::graph && !graph::is_supported ? timing_mode::stream : settings.mode),
        sampler_(kernels, mode_, stream) {}

  std::vector<measurement> run(const std::vector<contender>& contenders) {
    std::vector<measurement> results(contenders.size());
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      results[index].name = contenders[index].name;
      results[index].mode = mode_;
      enter_if_right(contenders[index], results[index]);
    }
    if (runners_.empty()) return results;

    size_samples();
    const stop_reason reason = mode_ == timing_mode::sustained ? run_each_alone() : take_turns();
    if (settings_.refuses_stray_work) {
      for (const runner& finished : runners_) refuse_stray_work(finished);
    }
    const milliseconds overhead = measure_overhead();
    for (const runner& finished : runners_) report(finished, reason, overhead);
    return results;
  }

 private:
  /// On the simulator a launch returns when its kernel has ended, so a gate could only give up.
  static constexpr bool has_gate = !api::is_simulated;

  struct runner {
    measurement* result;
    batch run;
    std::vector<sample> samples;
    /// From gated samples where there are any: without a gate, a full launch queue holds the host back.
    std::vector<double> host_times;
  };

  /// The first call is not gated: loading a kernel can wait for the device.
  void enter_if_right(const contender& entrant, measurement& result) {
    batch run{entrant.work, settings_.set_up, 1, false, std::nullopt};
    sampler_.restart_count();
    sampler_.take(run);
    const check_function& is_right = entrant.check ? entrant.check : settings_.check;
    if (is_right && !is_right()) return;
    run.is_gated = has_gate;
    runners_.push_back({&result, std::move(run), {}, {}});
  }

  /// All get the same number of calls, so that the overhead weighs on all alike.
  void size_samples() {
    if (mode_ == timing_mode::single) return;
    milliseconds slowest = microseconds(1);
    for (runner& each : runners_) slowest = std::max(slowest, take_sample(each.run).time);
    const double calls = std::clamp<double>(settings_.sample_time / slowest, 1, settings_.max_calls_per_sample);
    for (runner& each : runners_) resize(each.run, static_cast<int>(calls));
  }

  void resize(batch& run, int calls) {
    run.calls = calls;
    if (mode_ == timing_mode::graph) sampler_.capture(run);
  }

  /// A gate that gives up once may have met a busy host. Twice means that the work waits for the device or overfills
  /// the launch queue: fewer calls may cure that, and otherwise the gate has to go.
  sample take_sample(batch& run) {
    for (int attempt = 1;; ++attempt) {
      const sample taken = sampler_.take(run);
      if (!taken.gate_gave_up) return taken;
      if (attempt == 1) continue;
      if (run.calls == 1) run.is_gated = false;
      resize(run, ceil_div(run.calls, 4));
    }
  }

  stop_reason take_turns() {
    turn_order order(runners_.size());
    for (const stopwatch warming; warming.elapsed() < settings_.warm_up;) {
      for (const std::size_t turn : order.next_round()) take_sample(runners_[turn].run);
    }

    stopping_rule rule(settings_.limits);
    std::vector<std::vector<double>> times(runners_.size());
    const stopwatch spent;
    while (true) {
      for (const std::size_t turn : order.next_round()) {
        runner& next = runners_[turn];
        next.samples.push_back(take_sample(next.run));
        next.host_times.push_back(next.samples.back().host_time.count());
        times[turn].push_back(next.samples.back().time.count());
      }
      if (const auto reason = rule.after_round(times, spent.elapsed())) return *reason;
    }
  }

  /// Short turns would share one clock. So each runs alone: one time limit to let the clock settle, and one to count.
  /// The next sample is always queued behind the current one, which leaves no place for a gate.
  stop_reason run_each_alone() {
    const stopping_limits& limits = settings_.limits;
    stop_reason reason = stop_reason::time_limit;
    turn_order order(runners_.size());
    for (const std::size_t turn : order.next_round()) {
      runner& next = runners_[turn];
      next.host_times.push_back(take_sample(next.run).host_time.count());
      next.run.is_gated = false;
      sampler_.enqueue(next.run);
      for (const stopwatch settling; settling.elapsed() < limits.time_limit;) sampler_.take(next.run);
      const stopwatch spent;
      const auto is_full = [&] { return next.samples.size() >= static_cast<std::size_t>(limits.max_samples); };
      while (next.samples.empty() || (spent.elapsed() < limits.time_limit && !is_full())) {
        next.samples.push_back(sampler_.take(next.run));
      }
      sampler_.collect();
      if (is_full()) reason = stop_reason::sample_limit;
    }
    return reason;
  }

  milliseconds measure_overhead() {
    // A gate that failed every contender would fail here too.
    const bool is_gated =
        std::any_of(runners_.begin(), runners_.end(), [](const runner& each) { return each.run.is_gated; });
    const batch nothing{[](stream_ref, std::int64_t) {}, {}, runners_.front().run.calls, is_gated, std::nullopt};
    std::vector<double> times(5);
    for (double& time : times) time = sampler_.take(nothing).time.count();
    return milliseconds(median_of(times).value);
  }

  /// After the samples, because it waits for the whole device, which a caller may be keeping busy on purpose.
  void refuse_stray_work(const runner& finished) {
    const std::string& name = finished.result->name;
    require(!has_gate || !sampler_.sends_work_elsewhere(finished.run), call_,
            name.empty() ? "a contender" : "\"" + name + "\"",
            " leaves work in another stream than the one that it is given, so its time would be too short. Enqueue the "
            "work in the given stream, or make that stream wait for it");
  }

  void report(const runner& finished, stop_reason reason, milliseconds overhead) const {
    measurement& result = *finished.result;
    result.stopped_by = reason;
    result.calls_per_sample = finished.run.calls;
    result.overhead = overhead;
    result.host_time = milliseconds(median_of(finished.host_times).value);
    report_times(result, finished.samples);
    report_gate(result, finished.run);

    const device_properties& device = current_device_properties<Vendor>();
    const device_ratings ratings = current_device_ratings();
    const double locked = settings_.locked_megahertz;
    report_clock(result, finished.samples, locked > 0 ? locked : ratings.megahertz);
    result.found_no_work = has_gate && is_only_overhead(result.median, overhead, result.calls_per_sample);
    if (result.found_no_work) {
      result.left_out.emplace_back("no rates and no verdict: nothing ran in the stream that the work was given");
    } else {
      report_rates(result, settings_, device, ratings);
    }
    if (mode_ != settings_.mode) result.left_out.emplace_back("no graph: this runtime has none, so stream mode ran");
    if (mode_ == timing_mode::single && device.last_cache_bytes == 0) {
      result.left_out.emplace_back("no flush: the runtime does not give the cache's size");
    }
  }

  void report_gate(measurement& result, const batch& run) const {
    if (!has_gate) {
      result.includes_host_time = true;
      result.left_out.emplace_back("no gate: the simulator runs work as it is enqueued, so this is no GPU timing");
    } else if (mode_ == timing_mode::sustained) {
      result.includes_host_time = result.host_time > 0.8 * result.median;
    } else if (!run.is_gated) {
      result.includes_host_time = true;
      result.left_out.emplace_back(
          "no gate: the work waits for the device, enqueues more than a stream holds or keeps the host for 0.1 s, or "
          "launches are blocking, so the host's time is included");
    }
  }

  const char* call_;
  const measure_settings& settings_;
  timing_mode mode_;
  std::vector<runner> runners_;
  sampler<Vendor> sampler_;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace gpukit::detail
