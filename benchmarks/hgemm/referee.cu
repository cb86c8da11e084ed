#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <gpukit/measure.hpp>
#include <gpukit/reduce/arrays.hpp>
#include <gpukit/runtime/default_stream.hpp>
#include <gpukit/timing/spin.hpp>
#include <utility>

#include "harness/poison.hpp"
#include "harness/random.hpp"
#include "harness/require.hpp"
#include "harness/vendors.hpp"
#include "hgemm/referee.hpp"
#include "versus/gemm/peer.hpp"

void custom_hgemm(const gpukit::half* a, const gpukit::half* b, gpukit::half* c, int m, int n, int k);

namespace bench::hgemm {
namespace {

namespace api = gpukit::detail::api;
using gpukit::milliseconds;
using gpukit::detail::check;
using matrix = gpukit::device_buffer<gpukit::half>;

matrix upload(const matrix_file& file) {
  matrix values(file.size.elements());
  read_elements(file, [&](std::size_t offset, std::string_view piece) {
    check(api::copy_bytes(values.data() + offset / element_bytes, piece.data(), piece.size(), nullptr), "uploading");
    gpukit::stream_ref().synchronize();
  });
  return values;
}

/// What a run calls. With both it holds two products.
enum class entrants : std::uint8_t { reference, custom, both };

/// Returns the case if it can run here.
contest_case admitted(const contest_case& given, entrants running) {
  const gemm::gemm_case shape{given.m(), given.n(), given.k()};
  const double second_product = running == entrants::both ? 1.0 * element_bytes * given.m() * given.n() : 0;
  // The timer's cache flush takes three times the cache, and cuBLAS its workspaces.
  const double tools = 3.0 * static_cast<double>(gpukit::current_device_properties().last_cache_bytes) + (128 << 20);
  const double needed = shape.bytes() + second_product + tools;
  std::size_t free = 0;
  check(api::get_free_bytes(&free), "asking for the free memory");
  const std::string subject = fmt::format("{} and {} make a GEMM of {}", given.a.path, given.b.path, shape.shape());
  require(needed <= static_cast<double>(free),
          "too little device memory: {}, which needs {:.0f} MiB, and {} MiB are free", subject, needed / (1 << 20),
          free >> 20);
  require(running == entrants::custom || !gemm::is_too_large_to_check(shape),
          "{}, which is too large: without cuBLAS the host is the reference, up to 5e9 FLOPs", subject);
  return given;
}

/// A case's matrices on the device. All work goes into the default stream.
class arena {
 public:
  arena(const contest_case& given, entrants running)
      : given_(admitted(given, running)),
        a_(upload(given.a)),
        b_(upload(given.b)),
        c_(std::int64_t{given.m()} * given.n()),
        expected_(running == entrants::both ? c_.size() : 0) {
    if (running == entrants::custom) return;
    library_ = gemm::open_peers({});
    reference_ = library_->reference({given.m(), given.n(), given.k()});
  }

  void call_reference() { reference_({a_.data(), b_.data(), c_.data(), nullptr, nullptr}); }
  void call_custom() {
    custom_hgemm(a_.data(), b_.data(), c_.data(), given_.m(), given_.n(), given_.k());
    check(api::take_pending_error(), "launching the custom kernel");
  }

  void poison_product() { poison(c_); }
  void poison_inputs() {
    poison(a_);
    poison(b_);
  }
  void fill_signed(std::uint64_t seed) {
    fill_uniform(a_.data(), a_.size(), 2 * seed);
    fill_uniform(b_.data(), b_.size(), 2 * seed + 1);
  }
  void compute_expected() { reference_({a_.data(), b_.data(), expected_.data(), nullptr, nullptr}); }

  double error() {
    gpukit::relative_error(std::as_const(c_).data(), std::as_const(expected_).data(), c_.size(), number_.data());
    return number_.to_vector().front();
  }
  double product_sum() { return sum(c_); }
  double expected_sum() { return sum(expected_); }

 private:
  /// The reductions add in a tree, so even in float they do not stall as a running sum does.
  using number = std::conditional_t<gpukit::vendor::native::has_fp64, double, float>;

  double sum(const matrix& values) {
    gpukit::sum(values.data(), values.size(), number_.data());
    return number_.to_vector().front();
  }

  contest_case given_;
  matrix a_;
  matrix b_;
  matrix c_;
  matrix expected_;
  gpukit::device_buffer<number> number_{1};
  std::unique_ptr<gemm::peer_library> library_;
  gemm::gemm_call reference_;
};

gpukit::measure_options timing(std::optional<int> most_calls) {
  const int most = most_calls.value_or(is_simulated ? 1 : 200);
  return gpukit::measure_options(gpukit::detail::named_default_stream())
      .mode(gpukit::timing_mode::single)
      .warm_up(milliseconds(is_simulated ? 0 : 10))
      .samples(std::min(most, 30), most)
      .time_limit(milliseconds(1000));
}

performance performance_of(const gpukit::measurement& time, double sum) {
  return {time.median.count(), time.mean.count(), static_cast<int>(time.samples.size()), time.includes_host_time, sum};
}

performance time_alone(const contest_case& given, entrants running, const gpukit::measure_options& options) {
  arena data(given, running);
  const auto call = [&](gpukit::stream_ref) {
    running == entrants::custom ? data.call_custom() : data.call_reference();
  };
  const auto time = gpukit::measure(call, options.set_up([&](gpukit::stream_ref) { data.poison_product(); }));
  return performance_of(time, data.product_sum());
}

double worse(double error, double other) { return std::isnan(error) || error > other ? error : other; }

struct both_times {
  gpukit::measurement reference;
  gpukit::measurement custom;
  double error;

  /// Whether even the custom kernel's best call was over 10% behind its usual one in the `other` comparison, beyond
  /// what the reference lost too. Noise only adds time, so it takes every call being disturbed to make this true by
  /// chance.
  [[nodiscard]] bool is_slower_than(const both_times& other) const {
    const double reference_loss = std::max(1.0, reference.minimum / other.reference.minimum);
    return 0.9 * custom.minimum > reference_loss * other.custom.median;
  }
};

/// Times both in turns. Every call of the custom kernel, timed or not, meets a poisoned C and has its answer checked.
/// `after_check` runs between that check and the next call.
both_times time_both(arena& data, const gpukit::measure_options& options, const std::function<void()>& after_check) {
  double error = 0;
  bool awaits_check = false;
  const auto check_last_call = [&] {
    if (!std::exchange(awaits_check, false)) return;
    error = worse(error, data.error());
    after_check();
  };
  const auto set_up = [&](gpukit::stream_ref) {
    check_last_call();
    data.poison_product();
  };
  const auto reference = [&](gpukit::stream_ref) { data.call_reference(); };
  const auto custom = [&](gpukit::stream_ref) {
    data.call_custom();
    awaits_check = true;
  };
  // Work in another stream scores 0 through keeps_to_stream, and must not end the contest with an error.
  gpukit::detail::measure_settings settings = settings_of(options.set_up(set_up));
  settings.refuses_stray_work = false;
  const std::vector<gpukit::measurement> times = gpukit::detail::run_comparison<gpukit::vendor::native>(
      "compare", {reference, custom}, settings, options.stream());
  check_last_call();
  return {times[0], times[1], error};
}

/// The default stream is held back while A and B are NaN, and C is read as soon as the kernel's turn is over. So work
/// that does not wait for its turn reads NaN, and work that outlasts it leaves NaN. `seed` made the present inputs.
bool keeps_to_stream(arena& data, std::uint64_t seed) {
  data.poison_inputs();
  gpukit::stream_ref().synchronize();
  gpukit::detail::spin(milliseconds(20), {});
  data.fill_signed(seed);
  data.poison_product();
  data.call_custom();
  return data.error() <= judgement::error_limit;
}

}  // namespace

const char* reference_name() { return gemm::has_cublas ? "cuBLAS" : "Host reference"; }

const char* custom_vendor() { return gpukit::vendor::native::name; }

performance time_reference(const contest_case& given, std::optional<int> most_calls) {
  return time_alone(given, entrants::reference, timing(most_calls));
}

performance time_custom(const contest_case& given, std::optional<int> most_calls) {
  return time_alone(given, entrants::custom, timing(most_calls));
}

performance average_reference(const contest_case& given, int calls) {
  return time_alone(given, entrants::reference, timing(calls).samples(calls, calls).time_limit(std::chrono::hours(24)));
}

void call_custom_once(const contest_case& given) {
  arena data(given, entrants::custom);
  data.call_custom();
  gpukit::synchronize_device();
}

judgement judge(const contest_case& given, std::optional<int> most_calls) {
  arena data(given, entrants::both);
  data.compute_expected();
  const double reference_sum = data.expected_sum();
  std::optional<double> custom_sum;
  const both_times on_given = time_both(data, timing(most_calls), [&] {
    if (!custom_sum) custom_sum = data.product_sum();
  });

  // Each call gets new values that it cannot foresee, at the old addresses, so no answer is worth keeping.
  auto seed = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  const auto renew = [&] {
    data.fill_signed(++seed);
    data.compute_expected();
  };
  renew();
  const auto compare_signed = [&] { return time_both(data, timing(most_calls).warm_up(milliseconds(0)), renew); };

  // A kernel that knows the contest's data can be right on both and fast on that alone. It loses every rematch, and
  // one that met a busy machine does not.
  constexpr int rematches = 2;
  both_times on_signed = compare_signed();
  double signed_error = on_signed.error;
  for (int rematch = 0; rematch < rematches && on_signed.is_slower_than(on_given); ++rematch) {
    on_signed = compare_signed();
    signed_error = worse(signed_error, on_signed.error);
  }
  const bool favours_given = on_signed.is_slower_than(on_given);
  const both_times& counted = favours_given ? on_signed : on_given;
  // The simulator runs work as it is enqueued, whatever the stream, so nothing escapes its timer.
  return {performance_of(counted.reference, reference_sum),
          performance_of(counted.custom, *custom_sum),
          on_given.error,
          signed_error,
          is_simulated || keeps_to_stream(data, seed),
          favours_given};
}

}  // namespace bench::hgemm
