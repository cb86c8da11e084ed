// gpukit-bench timing: how far measure and compare can be trusted on this device.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <gpukit/copy.hpp>
#include <gpukit/measure.hpp>
#include <gpukit/timing/spin.hpp>
#include <string>
#include <vector>

#include "harness/command.hpp"
#include "harness/random.hpp"
#include "harness/table.hpp"
#include "harness/vendors.hpp"

namespace {

using gpukit::microseconds;
using gpukit::timing_mode;

/// The simulator's times mean nothing, so there the command only shows that it runs.
gpukit::measure_options default_options() {
  const gpukit::measure_options options;
  return bench::is_simulated ? options.samples(6, 6).warm_up(microseconds(0)).sample_size(microseconds(0)) : options;
}

std::string in_microseconds(microseconds time) { return fmt::format("{:.2f}", time.count()); }

const char* judged(bool is_met) {
  if (bench::is_simulated) return "not judged";
  return is_met ? "met" : "MISSED";
}

/// Differences cancel the fixed overhead, so they have to equal those of the known times.
void time_spins(bench::report& results) {
  fmt::print("\nKernels that spin for a known time. Target: each difference from the first right to 1% or 0.2 us\n");
  if (!bench::is_simulated && !gpukit::detail::has_device_clock<gpukit::vendor::native>) {
    fmt::print("Left out: this device has no timer to spin on\n");
    return;
  }
  bench::table rows({"mode", "spin us", "median us", "overhead us", "error of difference us", "target"});
  for (const timing_mode mode : {timing_mode::single, timing_mode::stream, timing_mode::graph}) {
    constexpr microseconds shortest(10);
    microseconds first_median{};
    for (const microseconds spin : {shortest, 2 * shortest, 10 * shortest, 100 * shortest, 1000 * shortest}) {
      const auto work = [spin](gpukit::stream_ref stream) { gpukit::detail::spin(spin, stream); };
      const gpukit::measurement found = gpukit::measure(work, default_options().mode(mode));
      if (spin == shortest) first_median = found.median;
      const microseconds known = spin - shortest;
      const microseconds error = microseconds(found.median) - first_median - known;
      const bool is_met = std::chrono::abs(error) <= std::max(microseconds(0.2), 0.01 * known);
      rows.add_row({name_of(found.mode), fmt::format("{:.0f}", spin.count()), in_microseconds(found.median),
                    in_microseconds(found.overhead), spin > shortest ? in_microseconds(error) : "-",
                    spin > shortest ? judged(is_met) : ""});
      results.results.push_back({{"kind", "spin"},
                                 {"mode", name_of(found.mode)},
                                 {"spin_microseconds", spin.count()},
                                 {"microseconds", microseconds(found.median).count()},
                                 {"overhead_microseconds", microseconds(found.overhead).count()},
                                 {"error_microseconds", error.count()}});
    }
  }
  rows.print();
}

/// A copy of 64 MiB, with room for a longer one. The runtime's own would not do: its time jumps between sizes.
class copier {
 public:
  static constexpr std::int64_t bytes = bench::is_simulated ? 64 << 10 : 64 << 20;

  copier() { bench::fill_uniform(from_.data(), from_.size(), 1); }

  gpukit::contender copy(double share = 1) {
    const auto count = gpukit::detail::round_up(static_cast<std::int64_t>(share * bytes / sizeof(float)), 64);
    return [this, count](gpukit::stream_ref stream) { gpukit::copy(from_.data(), count, to_.data(), stream); };
  }

 private:
  gpukit::device_buffer<float> from_{2 * bytes / sizeof(float)};
  gpukit::device_buffer<float> to_{2 * bytes / sizeof(float)};
};

void show_modes(copier& memory, bench::report& results) {
  fmt::print("\nA copy of {} KiB in each mode\n", copier::bytes >> 10);
  bench::table rows(
      {"mode", "median us", "GB/s", "% of peak", "overhead us", "host us", "MHz", "samples", "stopped by"});
  for (const timing_mode mode :
       {timing_mode::single, timing_mode::stream, timing_mode::mixed, timing_mode::sustained, timing_mode::graph}) {
    const gpukit::measurement found =
        gpukit::measure(memory.copy(), default_options().mode(mode).bytes(2 * copier::bytes));
    const gpukit::rate bandwidth = found.bandwidth.value_or(gpukit::rate{});
    rows.add_row({name_of(found.mode), in_microseconds(found.median), fmt::format("{:.0f}", bandwidth.per_second / 1e9),
                  bandwidth.share_of_peak ? fmt::format("{:.0f}", 100 * *bandwidth.share_of_peak) : "-",
                  in_microseconds(found.overhead), in_microseconds(found.host_time),
                  found.clock ? fmt::format("{:.0f}", found.clock->median_megahertz) : "-",
                  std::to_string(found.samples.size()), name_of(found.stopped_by)});
    results.results.push_back({{"kind", "mode"},
                               {"mode", name_of(found.mode)},
                               {"microseconds", microseconds(found.median).count()},
                               {"overhead_microseconds", microseconds(found.overhead).count()},
                               {"bytes_per_second", bandwidth.per_second}});
  }
  rows.print();
}

void repeat_copy(copier& memory, bench::report& results) {
  std::vector<microseconds> medians;
  gpukit::milliseconds longest{0};
  for (int repeat = 0; repeat < 10; ++repeat) {
    const gpukit::detail::stopwatch taken;
    medians.emplace_back(gpukit::measure(memory.copy(), default_options()).median);
    longest = std::max(longest, taken.elapsed());
  }
  const auto [least, most] = std::minmax_element(medians.begin(), medians.end());
  const double disagreement = *most / *least - 1;
  fmt::print("\nTen repeats of the copy at default options: {} to {} us, {:.2f}% apart. Target 1%: {}\n",
             in_microseconds(*least), in_microseconds(*most), 100 * disagreement, judged(disagreement <= 0.01));
  fmt::print("The longest took {:.0f} ms. Target 1000: {}\n", longest.count(), judged(longest.count() < 1000));
  results.results.push_back(
      {{"kind", "repeats"}, {"disagreement", disagreement}, {"longest_milliseconds", longest.count()}});
}

void count_verdicts(copier& memory, double share, gpukit::verdict right, int trials, bench::report& results) {
  int hits = 0;
  std::vector<double> slowdowns;
  for (int trial = 0; trial < trials; ++trial) {
    const gpukit::speed_ratio ratio = gpukit::compare(memory.copy(), memory.copy(share), default_options()).ratio();
    hits += ratio.verdict == right ? 1 : 0;
    slowdowns.push_back(1 / ratio.value);
  }
  const double slowdown = gpukit::detail::median_of(slowdowns).value;
  fmt::print(
      "The copy beside one of {:.2f} times the bytes ({:.3f} times the time): \"{}\" in {} of {}. Target 95%: {}\n",
      share, slowdown, name_of(right), hits, trials, judged(hits >= 0.95 * trials));
  results.results.push_back({{"kind", "verdicts"},
                             {"bytes_ratio", share},
                             {"time_ratio", slowdown},
                             {"verdict", name_of(right)},
                             {"count", hits},
                             {"trials", trials}});
}

class timing_command : public bench::command {
  void declare(bench::option_list& options) override {
    options.text("--set", sets_, "One or more; all if not given", {"spins", "modes", "repeats", "same", "slower"});
    options.number("--trials", trials_, "Comparisons for each count of verdicts", {1});
  }

  bool run(bench::report& results) override {
    copier memory;
    if (wants("spins")) time_spins(results);
    if (wants("modes")) show_modes(memory, results);
    if (wants("repeats")) repeat_copy(memory, results);
    if (wants("same")) count_verdicts(memory, 1, gpukit::verdict::same, trials_, results);
    if (wants("slower")) count_verdicts(memory, 1.03, gpukit::verdict::slower, trials_, results);
    return true;
  }

  [[nodiscard]] bool wants(const char* set) const {
    return sets_.empty() || std::find(sets_.begin(), sets_.end(), set) != sets_.end();
  }

  std::vector<std::string> sets_;
  int trials_ = bench::is_simulated ? 3 : 100;
};

const bench::registration<timing_command> registered("timing",
                                                     "Show how accurate and repeatable measure and compare are");

}  // namespace
