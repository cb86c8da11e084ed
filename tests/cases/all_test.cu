// Runs every case at its small size, and cases with planted faults.
#include <fmt/core.h>

#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "cases/support/peaks.hpp"
#include "support/catch.hpp"

namespace bench::cases {

/// Writes `value` to every element but the one at `gap`.
static __global__ void fill_around(float* out, std::int64_t count, float value, std::int64_t gap) {
  if (thread_index() < count && thread_index() != gap) out[thread_index()] = value;
}

namespace {

std::vector<point> points_of(const definition& which, scale wanted) {
  std::vector<point> points(1);
  for (const parameter& each : which.parameters) {
    std::vector<point> longer;
    for (point start : points) {
      for (const value& next : each.defaults(wanted)) {
        start[each.name] = next;
        longer.push_back(start);
      }
    }
    points = longer;
  }
  return points;
}

std::string text_of(const definition& which, const point& values) {
  std::string text = which.name;
  for (const auto& [name, given] : values) {
    std::visit([&, &name = name](const auto& held) { text += fmt::format(" {}={}", name, held); }, given);
  }
  return text;
}

/// Also chooses the vendor, as --vendor does.
run_options tuned_on(const char* vendor = gpukit::vendor::native::name) {
  chosen_vendor = vendor;
  run_options options;
  options.tuned = true;
  return options;
}

const definition& case_named(const std::string& name) {
  for (const definition& each : all_cases()) {
    if (each.name == name) return each;
  }
  throw std::invalid_argument("no case " + name);
}

bool is_planted(const definition& which) { return which.group == "planted"; }

/// Empty where the point has to run.
std::string reason_to_skip(const definition& which, const point& values, bool has_fp64) {
  const auto has = [&](const char* name, const std::string& choice) {
    return values.count(name) == 1 && values.at(name) == value(choice);
  };
  if (has("type", "fp64") && !has_fp64) return "no fp64";
  if (GPUKIT_NVIDIA_TOOLKIT != 0) return {};
  if (has("method", "graph") && is_simulated) return "no graphs";
  return values.count("items") == 1 && which.group == "algorithm" && is_simulated ? "no CUB" : "";
}

void require_sound(const outcome& result) {
  REQUIRE(result.status == status::measured);
  std::set<std::string> series;
  for (const measurement& each : result.measurements) {
    CHECK(series.insert(each.series).second);
    CHECK((each.value > 0 && std::isfinite(each.value)));
    CHECK(each.higher_is_better == (each.metric != "latency"));
    CHECK(each.samples >= 1);
  }
  CHECK(series.count("gpukit") + series.count("CUB") == 1);
}

/// Other vendors' toolkits may lack CUB and graphs.
bool may_be_skipped(const outcome& result) {
  return !is_simulated && GPUKIT_NVIDIA_TOOLKIT == 0 && result.status == status::skipped;
}

TEST_CASE("Every case passes its check under every vendor, or is skipped with its reason") {
  for_each_vendor([](auto vendor) {
    for (const definition& which : all_cases()) {
      if (is_planted(which)) continue;
      for (const point& values : points_of(which, scale::small)) {
        const outcome result = which.run(values, tuned_on(vendor.name));
        INFO(vendor.name << ": " << text_of(which, values) << ": " << result.reason);
        if (const std::string reason = reason_to_skip(which, values, vendor.has_fp64); !reason.empty()) {
          CHECK(result.status == status::skipped);
          CHECK_THAT(result.reason, test::mentions(reason));
        } else if (!may_be_skipped(result)) {
          require_sound(result);
        }
      }
    }
  });
}

TEST_CASE("Every case notices one element that is slightly wrong") {
  run_options options = tuned_on();
  options.damages_answers = true;
  for (const definition& which : all_cases()) {
    if (is_planted(which)) continue;
    for (const point& values : points_of(which, scale::small)) {
      const outcome result = which.run(values, options);
      INFO(text_of(which, values));
      if (!reason_to_skip(which, values, gpukit::vendor::native::has_fp64).empty() || may_be_skipped(result)) continue;
      CHECK(result.status == status::failed);
      CHECK_THAT(result.reason, test::mentions("wrong answer"));
      CHECK(result.measurements.empty());
    }
  }
}

TEST_CASE("Every case runs at its lower limits") {
  for (const definition& which : all_cases()) {
    if (is_planted(which)) continue;
    point values = points_of(which, scale::small).front();
    for (const parameter& each : which.parameters) {
      if (each.kind != parameter_kind::choice) values[each.name] = each.least;
    }
    const outcome result = which.run(values, tuned_on());
    INFO(text_of(which, values) << ": " << result.reason);
    if (reason_to_skip(which, values, true).empty() && !may_be_skipped(result)) require_sound(result);
  }
}

TEST_CASE("Names are unique, and default sweeps lie within their limits") {
  std::set<std::string> names;
  for (const definition& which : all_cases()) {
    INFO(which.name);
    CHECK(names.insert(which.name).second);
    CHECK(which.build_error.empty());
    for (const parameter& each : which.parameters) {
      for (const scale wanted : {scale::quick, scale::full, scale::small}) {
        CHECK_FALSE(each.defaults(wanted).empty());
        for (const value& given : each.defaults(wanted)) {
          const auto* const number = std::get_if<std::int64_t>(&given);
          if (number != nullptr) CHECK((*number >= each.least && *number <= each.most));
        }
      }
    }
  }
  CHECK(all_cases().front().group == "compute");
}

TEST_CASE("A point that does not fit is skipped") {
  const definition& copy = case_named("copy");
  const outcome too_large = copy.run({{"size", 1024_GiB}}, tuned_on());
  CHECK(too_large.status == status::skipped);
  CHECK_THAT(too_large.reason, test::mentions("too little memory: it needs 1048576 MiB"));
}

TEST_CASE("A measurement says how it was made") {
  run_options options = tuned_on();
  const measurement warm = case_named("copy").run({{"size", 4_KiB}}, options).measurements.at(0);
  CHECK(warm.bytes == 8192);
  CHECK(std::abs(warm.value * warm.median_microseconds - 8.192) < 1e-9);
  CHECK(warm.in_cache);

  options.mode = "single";
  const measurement cold = case_named("copy").run({{"size", 4_KiB}}, options).measurements.at(0);
  CHECK(cold.mode == "single");
  CHECK_FALSE(cold.in_cache);
  CHECK(case_named("pointer_chase").run({{"size", 4_KiB}}, options).measurements.at(0).mode == "stream");
}

#ifdef GPUKIT_SIMULATE
TEST_CASE("GEMM takes the PTX-free path unless tuned, and owns up to a fallback") {
  const point values{{"type", "fp16"}, {"n", std::int64_t{16}}};
  const outcome tuned = case_named("gemm").run(values, tuned_on("nvidia"));
  REQUIRE(tuned.measurements.size() == 2);
  CHECK(tuned.measurements[0].path.find("mma.sync") == std::string::npos);
  CHECK(tuned.measurements[1].series == "gpukit tuned");
  CHECK_THAT(tuned.reason, test::mentions("no BLAS"));

  run_options plain = tuned_on("nvidia");
  plain.tuned = false;
  CHECK(case_named("gemm").run(values, plain).measurements.size() == 1);

  const measurement without_unit = case_named("gemm").run(values, tuned_on("amd_rdna")).measurements.at(0);
  CHECK(without_unit.path == "tiled fma");
  CHECK(without_unit.is_fallback);
}

TEST_CASE("A tuned run reports FP8, which has no BLAS beside it") {
  const outcome tuned = case_named("gemm").run({{"type", "fp8"}, {"n", std::int64_t{16}}}, tuned_on("nvidia"));
  REQUIRE(tuned.measurements.size() == 2);
  CHECK(tuned.measurements[1].series == "gpukit tuned");
  CHECK(tuned.measurements[1].bytes == 16 * 16 * (1 + 1 + 2));
  CHECK_THAT(tuned.reason, test::mentions("takes no FP8"));
}

TEST_CASE("The matrix unit's peak for 8 bits is twice that for 16 on an H100") {
  gpukit::device_properties h100 = gpukit::current_device_properties();
  h100.name = "NVIDIA H100 80GB HBM3";
  h100.compute_capability = 90;
  h100.multiprocessors = 132;
  gpukit::detail::device_ratings rated{};
  rated.megahertz = 1000;
  CHECK(peak_of(limit::matrix, h100, rated) == 132 * 4096e9);
  CHECK(peak_of(limit::matrix_8_bit, h100, rated) == 132 * 8192e9);
}
#endif

void run_planted(trial& here) {
  if (here.is("fault", "throws")) throw std::runtime_error("planted");
  const auto out = here.output<float>(50'000);
  if (!here.is("fault", "unchecked")) here.expect(out, [](std::int64_t) { return 1; }, {0.1});
  if (here.is("fault", "unmeasured")) return;
  const auto fill = [&](float value, std::int64_t gap) {
    here.measure(bandwidth(out.bytes()), [&](stream_ref stream) {
      gpukit::launch(fill_around, cover(out.size, stream), out.data, out.size, value, gap);
    });
  };
  fill(here.is("fault", "nan") ? NAN : 1, -1);
  // What the first series wrote must not vouch for the second.
  if (here.is("fault", "gap")) fill(1, 31'337);
}

const bool is_defined = [] {
  define_case("planted/faults.cu", "", {choice("fault", {"none", "throws", "unchecked", "unmeasured", "nan", "gap"})},
              run_planted);
  return true;
}();

TEST_CASE("A faulty case fails with the cause") {
  REQUIRE(is_defined);
  const auto reason_for = [](const std::string& fault) {
    const outcome result = case_named("faults").run({{"fault", fault}}, tuned_on());
    CHECK(result.status == (fault == "none" ? status::measured : status::failed));
    return result.reason;
  };
  CHECK(reason_for("throws") == "planted");
  CHECK_THAT(reason_for("unchecked"), test::mentions("expects nothing"));
  CHECK_THAT(reason_for("unmeasured"), test::mentions("measured nothing"));
  CHECK_THAT(reason_for("nan"), test::mentions("is nan, not 1"));
  CHECK_THAT(reason_for("gap"), test::mentions("element 31337 of 50000 was not written"));
  CHECK(reason_for("none").empty());
}

}  // namespace
}  // namespace bench::cases
