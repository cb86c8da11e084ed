#include <fmt/core.h>

#include <algorithm>
#include <gpukit/element/float8.hpp>
#include <gpukit/measure.hpp>
#include <new>
#include <stdexcept>
#include <thread>

#include "cases/support/answers.hpp"
#include "cases/support/peaks.hpp"
#include "harness/timing_modes.hpp"

namespace bench::cases {
namespace {

namespace api = gpukit::detail::api;
using gpukit::detail::check;

struct skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

gpukit::measure_options options_for(gpukit::timing_mode mode, bool rests) {
  using gpukit::milliseconds;
  const gpukit::measure_options options = gpukit::measure_options().mode(mode);
  const bool is_sustained = mode == gpukit::timing_mode::sustained;
  if (is_simulated) {
    return options.warm_up({}).sample_size({}).samples(3, 3).time_limit(milliseconds(is_sustained ? 0 : 1000));
  }
  if (is_sustained) return options.time_limit(milliseconds(1000));
  const gpukit::measure_options warmed = options.warm_up(milliseconds(50)).time_limit(milliseconds(300));
  if (!rests) return warmed.sample_size(milliseconds(2)).samples(60, 5000).precision(0.001);
  const auto pause = [](stream_ref) { std::this_thread::sleep_for(milliseconds(10)); };
  return warmed.set_up(pause).sample_size(milliseconds(0.5)).samples(20, 5000).precision(0.002);
}

/// `working_set` is zero for work that does not depend on device memory.
measurement describe(const figure& wanted, const gpukit::measurement& timed, double working_set) {
  measurement made;
  made.metric = wanted.metric;
  made.series = wanted.series;
  const double seconds = timed.median.count() / 1e3;
  made.value = (wanted.is_latency ? seconds / wanted.amount : wanted.amount / seconds) / wanted.unit.size;
  made.unit = wanted.unit.name;
  made.higher_is_better = !wanted.is_latency;
  made.path = wanted.path;
  made.is_fallback = wanted.is_fallback;
  made.bytes = wanted.bytes;
  made.flops = wanted.flops;

  made.mode = gpukit::name_of(timed.mode);
  made.mean_microseconds = gpukit::microseconds(timed.mean).count();
  made.median_microseconds = gpukit::microseconds(timed.median).count();
  made.spread = timed.spread;
  made.precision = (timed.interval.high - timed.interval.low) / timed.median / 2;
  made.samples = static_cast<int>(timed.samples.size());
  made.calls_per_sample = timed.calls_per_sample;
  // Outside a graph the cost of a launch moves by a quarter of a microsecond from one process to the next.
  const bool is_paced_by_launches = timed.mode != gpukit::timing_mode::graph && made.median_microseconds < 15;
  made.includes_host_time = timed.includes_host_time || wanted.depends_on_host || is_paced_by_launches;

  const gpukit::detail::device_ratings rated = gpukit::detail::current_device_ratings();
  if (timed.clock) {
    made.median_megahertz = timed.clock->median_megahertz;
    made.lowest_megahertz = timed.clock->lowest_megahertz;
    made.throttled = timed.clock->throttled;
  }
  const gpukit::device_properties& device = gpukit::current_device_properties();
  if (const double peak = peak_of(wanted.limit, device, at_clock(rated, timed.clock)); peak > 0) {
    made.peak = peak / wanted.unit.size;
    made.is_above_peak = made.value > *made.peak;
  }
  const bool fits_cache = working_set > 0 && working_set <= static_cast<double>(device.last_cache_bytes);
  const bool outruns_memory = rated.bytes_per_second > 0 && wanted.bytes / seconds > rated.bytes_per_second;
  made.in_cache = (fits_cache && timed.mode != gpukit::timing_mode::single) || outruns_memory;
  return made;
}

/// Leaves no work and no error of this point for the next.
outcome failure(const std::exception& cause) {
  static_cast<void>(api::synchronize_device());
  static_cast<void>(api::take_pending_error());
  return {status::failed, cause.what()};
}

outcome attempt(void (*run)(trial&), const point& values, const run_options& options) {
  try {
    gpukit::set_current_device(options.device);
    trial here(values, options);
    run(here);
    return here.result();
  } catch (const skipped& cause) {
    return {status::skipped, cause.what()};
  } catch (const std::bad_alloc&) {
    return {status::skipped, "too little host memory"};
  } catch (const gpukit::error& cause) {
    if (cause.status() != api::out_of_memory) return failure(cause);
    return {status::skipped, fmt::format("too little memory: {}", cause.what())};
  } catch (const std::exception& cause) {
    return failure(cause);
  }
}

}  // namespace

const value& trial::value_of(const char* parameter) const {
  const auto found = values_.find(parameter);
  if (found == values_.end()) throw std::logic_error(fmt::format("the case declares no parameter {}", parameter));
  return found->second;
}

std::int64_t trial::number(const char* parameter) const { return std::get<std::int64_t>(value_of(parameter)); }

bool trial::is(const char* parameter, const char* choice) const {
  return std::get<std::string>(value_of(parameter)) == choice;
}

/// uniform_at reads the low 24 bits of a seed, so all of the run's are mixed into those.
std::uint64_t trial::next_seed() { return (options_.seed * 0x9e3779b97f4a7c15U >> 40U) + seeds_given_++; }

std::int64_t trial::threads_filling(int blocks_per_multiprocessor) {
  const std::int64_t multiprocessors = gpukit::current_device_properties().multiprocessors;
  return multiprocessors * (is_simulated ? 1 : blocks_per_multiprocessor) * block_size;
}

void trial::skip(const char* reason) { throw skipped(reason); }

void trial::note(const char* remark) {
  std::string& remarks = so_far_.reason;
  remarks += fmt::format("{}{}", remarks.empty() ? "" : "; ", remark);
}

void* trial::allocate(std::size_t bytes, int fill) {
  std::size_t free_bytes = 0;
  check(api::get_free_bytes(&free_bytes), "asking for the free memory");
  const std::size_t held = allocated_bytes_;
  if (bytes > free_bytes) {
    throw skipped(fmt::format("too little memory: it needs {} MiB or more, and the device has {} MiB free",
                              ceil_div(held + bytes, 1_MiB), (held + free_bytes) / 1_MiB));
  }
  allocations_.push_back({gpukit::device_buffer<std::byte>(static_cast<std::int64_t>(bytes)), fill});
  allocated_bytes_ += bytes;
  return allocations_.back().memory.data();
}

template <class T>
random_array<T> trial::input(std::int64_t count, float low, float high) {
  const random_array<T> made{scratch<T>(count), next_seed(), low, high};
  gpukit::launch(uniform_kernel<T>, cover(threads_filling(8), {}), made.data, count, made.seed, low, high);
  return made;
}

array<unsigned> trial::upload(const std::vector<unsigned>& values) {
  const array<unsigned> made = scratch<unsigned>(static_cast<std::int64_t>(values.size()));
  copy_and_wait(made.data, values.data(), values.size() * sizeof(unsigned));
  return made;
}

template <class T>
void trial::expect(const array<T>& answer, const std::function<double(std::int64_t)>& expected, tolerance allowed) {
  const std::vector<std::int64_t> places = places_to_check(answer.size, next_seed());
  std::vector<double> right(places.size());
  std::transform(places.begin(), places.end(), right.begin(), std::cref(expected));
  checks_.emplace_back([=, damages = options_.damages_answers] {
    if (damages) cases::damage(answer, places);
    cases::require_written(answer);
    cases::require_close(answer, places, right, allowed);
  });
}

void trial::expect(const array<unsigned>& answer, const char* quality,
                   const std::function<bool(const std::vector<unsigned>&)>& has_it) {
  checks_.emplace_back([=, damages = options_.damages_answers] {
    if (damages) cases::damage(answer, {answer.size / 2});
    std::vector<unsigned> found(answer.size);
    copy_and_wait(found.data(), answer.data, found.size() * sizeof(unsigned));
    if (!has_it(found)) throw std::runtime_error(fmt::format("wrong answer: it is not {}", quality));
  });
}

void trial::measure(const figure& wanted, const std::function<void(gpukit::stream_ref)>& work) {
  if (checks_.empty()) throw std::logic_error("the case expects nothing of its answer");
  for (auto& [memory, fill] : allocations_) {
    if (fill != keep) check(api::set_bytes(memory.data(), fill, memory.size_bytes(), nullptr), "resetting an output");
  }
  const auto is_right = [&] {
    try {
      if (before_check_) before_check_();
      for (const std::function<void()>& each : checks_) each();
      return true;
    } catch (const gpukit::error&) {
      throw;
    } catch (const std::runtime_error& wrong) {
      throw std::runtime_error(fmt::format("{} ({}, {})", wrong.what(), wanted.series, wanted.path));
    }
  };
  const gpukit::timing_mode mode = mode_named(wanted.mode != nullptr ? wanted.mode : options_.mode);
  const gpukit::measurement timed = gpukit::measure(work, options_for(mode, wanted.rests).check(is_right));

  const double all_arrays = wanted.bytes > 0 ? static_cast<double>(allocated_bytes_) : 0;
  const double working_set = wanted.working_set > 0 ? wanted.working_set : all_arrays;
  so_far_.measurements.push_back(describe(wanted, timed, working_set));
}

outcome trial::result() const {
  if (so_far_.measurements.empty()) throw std::logic_error("the case measured nothing");
  return so_far_;
}

template random_array<float> trial::input(std::int64_t, float, float);
template random_array<gpukit::half> trial::input(std::int64_t, float, float);
template random_array<gpukit::float8_e4m3> trial::input(std::int64_t, float, float);
template random_array<unsigned> trial::input(std::int64_t, float, float);
template void trial::expect(const array<float>&, const std::function<double(std::int64_t)>&, tolerance);
template void trial::expect(const array<gpukit::half>&, const std::function<double(std::int64_t)>&, tolerance);
template void trial::expect(const array<unsigned>&, const std::function<double(std::int64_t)>&, tolerance);

void define_case(const char* file, const char* summary, const std::vector<parameter>& parameters, void (*run)(trial&)) {
  add_case_of(file, summary, parameters, "",
              [run](const point& values, const run_options& options) { return attempt(run, values, options); });
}

}  // namespace bench::cases
