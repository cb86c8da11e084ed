#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "harness/table.hpp"
#include "harness/vendors.hpp"
#include "versus/gemm/present.hpp"

namespace bench::gemm {
namespace {

double in_microseconds(gpukit::milliseconds time) { return gpukit::microseconds(time).count(); }

/// The time that the ratios agree with: the mean in sustained mode, else the median.
double call_microseconds(const gpukit::measurement& time) {
  return in_microseconds(time.mode == gpukit::timing_mode::sustained ? time.mean : time.median);
}

double teraflops(const gpukit::measurement& time) {
  return time.flops ? time.flops->per_second / 1e12 * in_microseconds(time.median) / call_microseconds(time) : NAN;
}

std::string figure(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

/// What repacking both operands would take, with each line padded to 16 bytes.
std::int64_t padded_operand_bytes(const gemm_case& problem) {
  const auto padded = [&](std::int64_t elements, std::int64_t line) {
    return problem.batch * (elements / line) * gpukit::detail::round_up(line * problem.input_size(), 16);
  };
  return padded(problem.m * problem.k, problem.a_stride()) +
         padded(problem.k * problem.b_columns(), problem.b_stride());
}

/// What an outcome's plain rival is, for a remark and as a field's name.
std::pair<const char*, const char*> names_of_plain(const outcome& found) {
  if (found.problem.adds == addend::apart) return {" of the speed in place", "ratio_to_in_place"};
  if (found.problem.scales == scaling::row) return {" of the speed per tensor", "ratio_to_per_tensor"};
  return {" of plain half's speed", "ratio_to_plain_half"};
}

std::string remarks(const outcome& found) {
  std::string text;
  const auto add = [&](const std::string& remark) { text += (text.empty() ? "" : "; ") + remark; };
  if (!found.is_right()) add(found.time.has_time() ? "WRONG ANSWER from a peer or another plan" : "WRONG ANSWER");
  if (is_simulated) return text;
  if (found.plain) {
    add(figure(found.plain->ratio.value, 3) + names_of_plain(found).first);
  }
  if (!found.plans.empty()) add(fmt::format("regret {:.1f}%", 100 * regret(found.plans)));
  if (found.time.clock && found.time.clock->throttled) add(figure(found.time.clock->median_megahertz, 0) + " MHz");
  if (found.time.includes_host_time) add("includes host time");
  return text;
}

std::vector<std::string> gpu_row(const outcome& found) {
  const rival none;
  const rival& peer = found.fastest_peer() != nullptr ? *found.fastest_peer() : none;
  return {found.problem.name(),
          figure(call_microseconds(found.time), 2),
          figure(teraflops(found.time), 1),
          peer.time.name,
          figure(call_microseconds(peer.time), 2),
          figure(peer.ratio.value, 3),
          fmt::format("{:.1e}", found.error),
          figure(in_microseconds(found.time.host_time), 1) + " / " + figure(in_microseconds(peer.time.host_time), 1),
          to_string(found.plan),
          remarks(found)};
}

std::vector<std::string> simulator_row(const outcome& found) {
  return {found.problem.name(), figure(found.time.median.count(), 2), fmt::format("{:.1e}", found.error),
          to_string(found.plan), remarks(found)};
}

void print_table(const std::vector<outcome>& outcomes) {
  table rows = is_simulated ? table({"case", "CPU ms", "error", "plan", "remarks"})
                            : table({"case", "us", "TFLOP/s", "peer", "peer us", "ratio", "error", "host us / peer's",
                                     "plan", "remarks"});
  for (const outcome& found : outcomes) rows.add_row(is_simulated ? simulator_row(found) : gpu_row(found));
  rows.print();
}

record describe(const char* kind, const gemm_case& problem, const gpukit::gemm_plan& plan,
                const gpukit::measurement& time) {
  return {{"kind", kind},
          {"case", problem.name()},
          {"mode", name_of(time.mode)},
          {"m", problem.m},
          {"n", problem.n},
          {"k", problem.k},
          {"batch", problem.batch},
          {"layout", problem.layout},
          {"type", name_of(problem.type)},
          {"epilogue", name_of(problem.epilogue)},
          {"add", name_of(problem.adds)},
          {"float_output", problem.has_float_output},
          {"scales", name_of(problem.scales)},
          {"fast_accumulation", problem.accumulates_fast},
          {"group", problem.group},
          {"origin", problem.origin},
          {"plan", to_string(plan)},
          {"kernel", kernel_names().at(static_cast<std::size_t>(plan.kernel))},
          {"tile_m", plan.tile_m},
          {"tile_n", plan.tile_n},
          {"cluster_m", plan.cluster_m},
          {"cluster_n", plan.cluster_n},
          {"cluster_split", plan.cluster_split},
          {"scratch_split", plan.scratch_split},
          {"ping_pong", plan.ping_pong},
          {"tail_tile_m", plan.tail.tile_m},
          {"tail_tile_n", plan.tail.tile_n},
          {"tail_cluster_m", plan.tail.cluster_m},
          {"tail_cluster_n", plan.tail.cluster_n},
          {"tail_cluster_split", plan.tail.cluster_split},
          {"repacks_a", plan.repacks_a},
          {"repacks_b", plan.repacks_b},
          {"scratch_bytes", plan.scratch_bytes},
          {"estimated_microseconds", plan.estimated_microseconds},
          {"correct", time.has_time()},
          {"microseconds", call_microseconds(time)},
          {"samples", time.samples.size()},
          {"calls_per_sample", time.calls_per_sample},
          {"includes_host_time", time.includes_host_time},
          {"megahertz", time.clock ? time.clock->median_megahertz : NAN}};
}

void record_outcome(const outcome& found, report& results) {
  record fields = describe("case", found.problem, found.plan, found.time);
  const auto add = [&](const record& more) { fields.insert(fields.end(), more.begin(), more.end()); };
  add({{"tflops", teraflops(found.time)},
       {"error", found.error},
       {"host_microseconds", in_microseconds(found.time.host_time)},
       {"padded_operand_bytes", padded_operand_bytes(found.problem)}});
  if (const rival* const peer = found.fastest_peer()) {
    add({{"peer", peer->time.name},
         {"peer_microseconds", call_microseconds(peer->time)},
         {"peer_host_microseconds", in_microseconds(peer->time.host_time)},
         {"ratio", peer->ratio.value},
         {"ratio_low", peer->ratio.interval.low},
         {"ratio_high", peer->ratio.interval.high}});
  }
  for (const rival& peer : found.peers) add({{peer.time.name + "_microseconds", call_microseconds(peer.time)}});
  if (found.plain) add({{names_of_plain(found).second, found.plain->ratio.value}});
  if (!found.plans.empty()) add({{"regret", regret(found.plans)}});
  results.results.push_back(fields);

  for (const timed_plan& each : found.plans) {
    fields = describe("plan", found.problem, each.plan, each.time);
    add({{"chosen", each.plan == found.plan}, {"ratio_to_chosen", each.speed}});
    results.results.push_back(fields);
  }
}

/// Over the outcomes of `group`, or all of them if that is empty. One wrong answer leaves no figure.
void summarize(const char* mode, const std::string& group, const std::vector<outcome>& outcomes, report& results) {
  int count = 0;
  double log_sum = 0;
  double least = HUGE_VAL;
  double regret_sum = 0;
  for (const outcome& found : outcomes) {
    if (!group.empty() && found.problem.group != group) continue;
    if (!found.is_right() || found.fastest_peer() == nullptr) return;
    ++count;
    log_sum += std::log(found.fastest_peer()->ratio.value);
    least = std::min(least, found.fastest_peer()->ratio.value);
    regret_sum += regret(found.plans);
  }
  const std::string label = group.empty() ? "all" : group;
  const double mean = std::exp(log_sum / count);
  record fields{{"kind", "summary"}, {"mode", mode},           {"group", label},
                {"cases", count},    {"geometric_mean", mean}, {"minimum", least}};
  fmt::print("{}, {} ({} cases): geometric mean {:.3f}, minimum {:.3f}", mode, label, count, mean, least);
  if (!outcomes.front().plans.empty()) {
    fields.emplace_back("mean_regret", regret_sum / count);
    fmt::print(", mean regret {:.1f}%", 100 * regret_sum / count);
  }
  fmt::print("\n");
  results.results.push_back(fields);
}

}  // namespace

void present(gpukit::timing_mode mode, const std::vector<outcome>& outcomes, report& results) {
  if (outcomes.empty()) return;
  if (is_simulated) {
    fmt::print("\nChecked against the host. The times are the simulator's on the CPU: they are no GPU timings.\n");
  } else {
    fmt::print("\n{} mode; ratio is the peer's time over gpukit's\n", name_of(mode));
  }
  print_table(outcomes);
  for (const outcome& found : outcomes) record_outcome(found, results);

  std::string group;
  for (const outcome& found : outcomes) {
    if (found.problem.group == group) continue;
    group = found.problem.group;
    summarize(name_of(mode), group, outcomes, results);
  }
  summarize(name_of(mode), "", outcomes, results);
}

}  // namespace bench::gemm
