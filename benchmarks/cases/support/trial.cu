#include <fmt/core.h>

#include <algorithm>
#include <gpukit/element/float8.hpp>
#include <new>
#include <stdexcept>
#include <utility>

#include "cases/support/answers.hpp"
#include "cases/support/timing.hpp"

namespace bench::cases {
namespace {

namespace api = gpukit::detail::api;
using gpukit::detail::check;

struct skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require_valid(const std::vector<parameter>& parameters, const point& values) {
  for (const parameter& declared : parameters) {
    const auto given = values.find(declared.name);
    if (given == values.end()) throw std::invalid_argument(declared.name + " has no value");
    const auto* const number = std::get_if<std::int64_t>(&given->second);
    const auto* const name = std::get_if<std::string>(&given->second);
    const std::vector<std::string>& choices = declared.choices;
    const bool is_valid = declared.kind == parameter_kind::choice
                              ? name && std::find(choices.begin(), choices.end(), *name) != choices.end()
                              : number && *number >= declared.least && *number <= declared.most;
    if (is_valid) continue;
    throw std::invalid_argument(declared.name + " cannot be " + (name ? *name : std::to_string(*number)));
  }
}

/// Leaves no work and no error of this point for the next.
outcome failure(const std::exception& cause) {
  static_cast<void>(api::synchronize_device());
  static_cast<void>(api::take_pending_error());
  return {status::failed, cause.what()};
}

outcome attempt(const std::vector<parameter>& parameters, void (*run)(trial&), const point& values,
                const run_options& options) {
  try {
    require_valid(parameters, values);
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

struct trial::state {
  struct allocation {
    gpukit::device_buffer<std::byte> memory;
    int fill;
  };

  const point& values;
  const run_options& options;
  std::uint64_t seeds_given = 0;
  std::vector<allocation> allocations = {};
  std::size_t allocated_bytes = 0;
  std::function<void()> before_check = {};
  /// Each throws if the answer is wrong.
  std::vector<std::function<void()>> checks = {};
  outcome so_far = {};

  [[nodiscard]] const value& value_of(const char* parameter) const {
    const auto found = values.find(parameter);
    if (found == values.end()) throw std::logic_error(fmt::format("the case declares no parameter {}", parameter));
    return found->second;
  }
};

trial::trial(const point& values, const run_options& options) : state_(new state{values, options}) {
  bool is_known = false;
  for_each_vendor([&](auto each) { is_known |= vendor() == each.name; });
  if (!is_known) throw std::invalid_argument(fmt::format("this program has no vendor '{}'", vendor()));
}

trial::~trial() = default;

std::int64_t trial::number(const char* parameter) const { return std::get<std::int64_t>(state_->value_of(parameter)); }

bool trial::is(const char* parameter, const char* choice) const {
  return std::get<std::string>(state_->value_of(parameter)) == choice;
}

const std::string& trial::vendor() const {
  return state_->options.vendor.empty() ? chosen_vendor : state_->options.vendor;
}

bool trial::is_tuned() const { return state_->options.tuned; }

/// uniform_at reads the low 24 bits of a seed, so all of the run's are mixed into those.
std::uint64_t trial::next_seed() { return (state_->options.seed * 0x9e3779b97f4a7c15U >> 40U) + state_->seeds_given++; }

std::int64_t trial::threads_filling(int blocks_per_multiprocessor) {
  const std::int64_t multiprocessors = gpukit::current_device_properties().multiprocessors;
  return multiprocessors * (is_simulated ? 1 : blocks_per_multiprocessor) * block_size;
}

void trial::skip(const char* reason) { throw skipped(reason); }

void trial::note(const char* remark) {
  std::string& remarks = state_->so_far.reason;
  remarks += fmt::format("{}{}", remarks.empty() ? "" : "; ", remark);
}

void* trial::allocate(std::size_t bytes, int fill) {
  std::size_t free_bytes = 0;
  check(api::get_free_bytes(&free_bytes), "asking for the free memory");
  const std::size_t held = state_->allocated_bytes;
  if (bytes > free_bytes) {
    throw skipped(fmt::format("too little memory: it needs {} MiB or more, and the device has {} MiB free",
                              ceil_div(held + bytes, 1_MiB), (held + free_bytes) / 1_MiB));
  }
  state_->allocations.push_back({gpukit::device_buffer<std::byte>(static_cast<std::int64_t>(bytes)), fill});
  state_->allocated_bytes += bytes;
  return state_->allocations.back().memory.data();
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
  state_->checks.emplace_back([=, damages = state_->options.damages_answers] {
    if (damages) cases::damage(answer, places);
    cases::require_written(answer);
    cases::require_close(answer, places, right, allowed);
  });
}

void trial::expect(const array<unsigned>& answer, const char* quality,
                   const std::function<bool(const std::vector<unsigned>&)>& has_it) {
  state_->checks.emplace_back([=, damages = state_->options.damages_answers] {
    if (damages) cases::damage(answer, {answer.size / 2});
    std::vector<unsigned> found(answer.size);
    copy_and_wait(found.data(), answer.data, found.size() * sizeof(unsigned));
    if (!has_it(found)) throw std::runtime_error(fmt::format("wrong answer: it is not {}", quality));
  });
}

void trial::before_check(const std::function<void()>& step) { state_->before_check = step; }

void trial::measure(const figure& wanted, const std::function<void(gpukit::stream_ref)>& work) {
  if (state_->checks.empty()) throw std::logic_error("the case expects nothing of its answer");
  for (auto& [memory, fill] : state_->allocations) {
    if (fill != keep) check(api::set_bytes(memory.data(), fill, memory.size_bytes(), nullptr), "resetting an output");
  }
  const auto is_right = [&] {
    try {
      if (state_->before_check) state_->before_check();
      for (const std::function<void()>& each : state_->checks) each();
      return true;
    } catch (const gpukit::error&) {
      throw;
    } catch (const std::runtime_error& wrong) {
      throw std::runtime_error(fmt::format("{} ({}, {})", wrong.what(), wanted.series, wanted.path));
    }
  };
  const gpukit::timing_mode mode = mode_named(wanted.mode != nullptr ? wanted.mode : state_->options.mode);
  const gpukit::measurement timed = gpukit::measure(work, options_for(mode, wanted.rests).check(is_right));

  const double all_arrays = wanted.bytes > 0 ? static_cast<double>(state_->allocated_bytes) : 0;
  const double working_set = wanted.working_set > 0 ? wanted.working_set : all_arrays;
  state_->so_far.measurements.push_back(describe(wanted, timed, working_set));
}

outcome trial::result() const {
  if (state_->so_far.measurements.empty()) throw std::logic_error("the case measured nothing");
  return state_->so_far;
}

template random_array<float> trial::input(std::int64_t, float, float);
template random_array<gpukit::half> trial::input(std::int64_t, float, float);
template random_array<gpukit::float8_e4m3> trial::input(std::int64_t, float, float);
template random_array<unsigned> trial::input(std::int64_t, float, float);
template void trial::expect(const array<float>&, const std::function<double(std::int64_t)>&, tolerance);
template void trial::expect(const array<gpukit::half>&, const std::function<double(std::int64_t)>&, tolerance);
template void trial::expect(const array<unsigned>&, const std::function<double(std::int64_t)>&, tolerance);

void define_case(const char* file, const char* summary, const std::vector<parameter>& parameters, void (*run)(trial&)) {
  definition made = named_after(file);
  made.summary = summary;
  made.parameters = parameters;
  made.run = [=](const point& values, const run_options& options) { return attempt(parameters, run, values, options); };
  add_case(std::move(made));
}

}  // namespace bench::cases
