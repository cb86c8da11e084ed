#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "versus/memory/contest.hpp"

namespace bench::memory {
namespace {

using gpukit::timing_mode;

double in_microseconds(const gpukit::measurement& time) { return gpukit::microseconds(time.median).count(); }

double gigabytes_per_second(std::int64_t bytes, const gpukit::measurement& time) {
  return static_cast<double>(bytes) / in_microseconds(time) / 1e3;
}

/// The simulator's times say nothing about a GPU.
std::string figure(double value, int decimals) {
  return is_simulated || std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::string verdict_on(const gpukit::comparison& found) {
  for (const gpukit::measurement& each : found.results) {
    if (!each.has_time()) return "WRONG ANSWER from " + each.name;
  }
  return "ok";
}

/// What the rows of both kinds of table have.
record describe(const entry& timed, timing_mode mode, const gpukit::comparison& found) {
  return {{"case", timed.name},
          {"mode", name_of(mode)},
          {"bytes", timed.bytes},
          {"right", verdict_on(found) == "ok"},
          {"microseconds", in_microseconds(found[0])},
          {"peer", timed.peer ? timed.peer->name : ""},
          {"peer_microseconds", timed.peer ? in_microseconds(found[1]) : NAN},
          {"ratio", timed.peer ? found.ratio(0, 1).value : NAN}};
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

double least(const std::vector<double>& values) { return *std::min_element(values.begin(), values.end()); }

}  // namespace

rotation::rotation(int exponent) : name(fmt::format("2^{} floats", exponent)), floats(std::int64_t{1} << exponent) {
  const auto cache_bytes = static_cast<std::int64_t>(gpukit::current_device_properties().last_cache_bytes);
  copies = std::min<std::int64_t>(16 * cache_bytes / 5 / (4 * floats) + 1, 128);
}

gpukit::comparison contest::compare(const entry& timed, const entry* last, const gpukit::measure_options& options) {
  std::vector<gpukit::contender> contenders{timed.ours};
  if (timed.peer) contenders.push_back(*timed.peer);
  if (last != nullptr) contenders.push_back(last->ours);
  const gpukit::milliseconds none{0};
  const gpukit::measure_options chosen = is_simulated ? options.samples(1, 1).warm_up(none).sample_size(none) : options;
  gpukit::comparison found =
      with_vendor([&](auto vendor) { return gpukit::compare<decltype(vendor)>(contenders, chosen); });
  passed_ = passed_ && verdict_on(found) == "ok";
  return found;
}

void contest::compare_with_peer(const entry& timed, const std::function<void()>& poison) {
  std::vector<std::string> row{timed.name};
  std::string verdict = "ok";
  for (const timing_mode mode : {timing_mode::stream, timing_mode::single}) {
    poison();
    const auto options = gpukit::measure_options(stream_).mode(mode).time_limit(gpukit::milliseconds(100));
    const gpukit::comparison found = compare(timed, nullptr, options);
    const double peer_time = timed.peer ? in_microseconds(found[1]) : NAN;
    const double ratio = timed.peer ? found.ratio(0, 1).value : NAN;
    if (timed.peer) (mode == timing_mode::stream ? stream_ratios_ : single_ratios_).push_back(ratio);
    if (verdict == "ok") verdict = verdict_on(found);
    row.insert(row.end(), {figure(in_microseconds(found[0]), 2), figure(peer_time, 2), figure(ratio, 3)});
    results_.results.push_back(describe(timed, mode, found));
  }
  row.push_back(verdict);
  comparisons_.add_row(row);
}

void contest::present_comparisons(const std::string& title) {
  fmt::print("\n{}\n{}", title, comparisons_.text());
  if (stream_ratios_.empty()) return;
  const auto summarize = [&](const std::string& mode, const std::vector<double>& ratios) {
    fmt::print("{} mode: geometric mean {:.3f}, least {:.3f}\n", mode, geometric_mean(ratios), least(ratios));
    results_.summary.emplace_back(mode + "_geometric_mean", geometric_mean(ratios));
    results_.summary.emplace_back(mode + "_least_ratio", least(ratios));
  };
  summarize("stream", stream_ratios_);
  summarize("single", single_ratios_);
}

void contest::rate(const entry& rated, const entry& aligned_copy) {
  // Shares are read to a percent, and there are many of them.
  const auto options = gpukit::measure_options(stream_)
                           .mode(mode_of_rates_)
                           .warm_up(gpukit::milliseconds(2))
                           .sample_size(gpukit::milliseconds(2))
                           .samples(5, 20);
  const gpukit::comparison found = compare(rated, &aligned_copy, options);
  const double ours = gigabytes_per_second(rated.bytes, found[0]);
  const double share = ours / gigabytes_per_second(aligned_copy.bytes, found.results.back());
  const double peers = rated.peer ? gigabytes_per_second(rated.bytes, found[1]) : NAN;
  const double ratio = rated.peer ? found.ratio(0, 1).value : NAN;
  const std::string peer = rated.peer ? rated.peer->name : "";
  shares_.push_back(share);
  rates_.add_row({rated.name, figure(ours, 0), figure(100 * share, 1), peer, figure(peers, 0), figure(ratio, 2),
                  verdict_on(found)});
  results_.results.push_back(describe(rated, mode_of_rates_, found));
  results_.results.back().emplace_back("share_of_copy", share);
}

void contest::present_rates(const std::string& title, const std::string& key) {
  fmt::print("\n{}\n{}", title, rates_.text());
  rates_.clear();
  if (!is_simulated && !shares_.empty()) {
    fmt::print("least: {:.1f}% of the aligned copy's bandwidth\n", 100 * least(shares_));
    results_.summary.emplace_back(key + "_least_share_of_copy", least(shares_));
  }
  shares_.clear();
}

}  // namespace bench::memory
