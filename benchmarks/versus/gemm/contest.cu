#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <gpukit/measure.hpp>
#include <utility>

#include "harness/require.hpp"
#include "harness/vendors.hpp"
#include "versus/gemm/contest.hpp"
#include "versus/gemm/holder.hpp"
#include "versus/gemm/subject.hpp"

namespace bench::gemm {
namespace {

using gpukit::milliseconds;
using gpukit::timing_mode;

/// The time limit leaves a call of 0.1 s its seven rounds. Small shapes end on the count of samples long before.
gpukit::measure_options comparison_options(timing_mode mode, gpukit::stream_ref stream) {
  const auto options = gpukit::measure_options(stream).mode(mode).precision(0.005).sample_size(milliseconds(5));
  if (is_simulated)
    return options.samples(1, 1).sample_size(milliseconds(0)).warm_up(milliseconds(0)).time_limit(milliseconds(0));
  // At its power limit an H100's clock swings by a tenth, about once a second.
  if (mode == timing_mode::sustained) return options.time_limit(milliseconds(2200));
  return (mode == timing_mode::single ? options.samples(31, 46) : options.samples(9, 15)).time_limit(milliseconds(650));
}

/// For ranking many candidates: `rounds` short samples each, or fewer where calls are long.
gpukit::measure_options trial_options(timing_mode mode, int rounds, gpukit::stream_ref stream) {
  return gpukit::measure_options(stream)
      .mode(mode)
      .warm_up(milliseconds(0))
      .sample_size(milliseconds(1), 10 * rounds)
      .samples(rounds, rounds)
      .time_limit(milliseconds(rounds * rounds));
}

/// For tens of thousands of plans, which all keep to their stream.
gpukit::comparison compare_briefly(const std::vector<gpukit::contender>& field, timing_mode mode,
                                   gpukit::stream_ref stream) {
  const int rounds = is_simulated ? 1 : mode == timing_mode::single ? 7 : 2;
  auto settings =
      settings_of(trial_options(mode, rounds, stream).sample_size(gpukit::microseconds(is_simulated ? 0 : 300), 12));
  settings.refuses_stray_work = false;
  return {gpukit::detail::run_comparison<gpukit::vendor::native>("compare", field, settings, stream), 0};
}

/// Lets every sample of a case run beside the kernel that holds its SMs, if it has any.
class sharing {
 public:
  explicit sharing(const gemm_case& problem) {
    if (problem.held == 0) return;
    const double all = gpukit::current_device_properties().multiprocessors;
    const double slowest_call = 4 * problem.roofline_microseconds() * all / (all - problem.held);
    holder_.emplace(problem.held, milliseconds(20) + gpukit::microseconds(2 * slowest_call));
  }

  gpukit::measure_options operator()(const gpukit::measure_options& options) {
    return holder_ ? options.set_up([this](gpukit::stream_ref) { holder_->hold(); }) : options;
  }

 private:
  std::optional<multiprocessor_holder> holder_;
};

gpukit::contender checked(std::string name, const gemm_call& call, gemm_data& data, double* error = nullptr) {
  return {std::move(name), [&data, call](gpukit::stream_ref, std::int64_t index) { call(data.for_call(index)); },
          [&data, call, error] {
            if (data.problem().adds == addend::in_place) {  // earlier calls have added to C
              data.reset_output();
              call(data.for_call(0));
            }
            const double found = data.take_error();
            if (error != nullptr) *error = found;
            return found <= data.tolerance();
          }};
}

/// The `count` fastest, fastest first. A wrong one comes last.
std::vector<gpukit::contender> fastest(const std::vector<gpukit::contender>& field, std::size_t count,
                                       const gpukit::measure_options& options) {
  if (field.size() <= count) return field;
  const gpukit::comparison trial = gpukit::compare(field, options);
  std::vector<std::pair<double, std::size_t>> ranking(field.size());
  for (std::size_t index = 0; index < field.size(); ++index) {
    ranking[index] = {trial[index].has_time() ? trial[index].median.count() : HUGE_VAL, index};
  }
  std::sort(ranking.begin(), ranking.end());
  std::vector<gpukit::contender> best;
  best.reserve(count);
  for (std::size_t place = 0; place < count; ++place) best.push_back(field[ranking[place].second]);
  return best;
}

/// A quick heat for all of a peer's algorithms, then a final for three, so that one noisy sample decides nothing. A
/// peer that is told of held SMs is tuned beside their holder.
std::vector<gpukit::contender> tuned_peers(peer_library& library, gemm_data& data, sharing& shared) {
  const auto options = [&](int rounds) {
    const gpukit::measure_options alone = trial_options(timing_mode::stream, rounds, data.stream());
    return data.problem().tells_of_held ? shared(alone) : alone;
  };
  std::vector<gpukit::contender> winners;
  for (const peer& each : library.peers(data.problem())) {
    std::vector<gpukit::contender> field;
    field.reserve(each.algorithms.size());
    for (const gemm_call& algorithm : each.algorithms) field.push_back(checked(each.name, algorithm, data));
    field = fastest(field, 3, options(2));
    field = fastest(field, 1, options(5));
    winners.insert(winners.end(), field.begin(), field.end());
  }
  return winners;
}

/// gpukit's side of a case, with its data and the right answer.
class entry {
 public:
  entry(const gemm_case& problem, peer_library& library, gpukit::stream_ref stream) : data_(problem, stream) {
    const auto make = problem.scales != scaling::none                                  ? scaled_subject
                      : problem.epilogue == fusion::bias_gelu                          ? bias_gelu_subject
                      : problem.epilogue == fusion::swiglu || problem.has_float_output ? layer_subject
                      : problem.type == element::half                                  ? half_subject
                                                                                       : other_type_subject;
    subject_ = make(problem, data_.for_call(0), stream);
    if (!problem.kernel.empty()) keep_only(problem.kernel);
    library.compute_reference(data_);
  }

  gemm_data& data() { return data_; }
  [[nodiscard]] gpukit::gemm_plan plan() const { return forced_.value_or(subject_.chosen_plan); }

  gpukit::contender contender(double* error = nullptr) { return with_plan(forced_, error); }

  [[nodiscard]] std::vector<gpukit::gemm_plan> cheapest_plans(int count) const {
    std::vector<gpukit::gemm_plan> plans{plan()};
    for (const gpukit::gemm_plan& other : subject_.plans) {
      if (other != plan() && static_cast<int>(plans.size()) < count) plans.push_back(other);
    }
    return plans;
  }

  plan_comparison time_plans(const plan_filter& filter) {
    const std::vector<gpukit::gemm_plan> plans = filter(subject_.plans);
    std::vector<gpukit::contender> field = with_plans(plans);
    plan_comparison found{subject_.description, subject_.device, {}};
    for (const gpukit::gemm_plan& each : plans) found.plans.push_back({each, 1});
    const std::array modes{timing_mode::stream, timing_mode::mixed, timing_mode::single};
    for (const timing_mode mode : modes) {
      const gpukit::comparison compared = compare_briefly(field, mode, data_.stream());
      for (std::size_t index = 0; index < plans.size(); ++index) {
        require(compared[index].has_time(), "a wrong result from {}", to_string(plans[index]));
        // A ratio pairs the samples of each round, so drift from round to round stays out of it.
        const double time = gpukit::microseconds(compared[0].median).count() / compared.ratio(index).value;
        found.plans[index].microseconds *= std::pow(time, 1.0 / modes.size());
        field[index].check = {};
      }
    }
    return found;
  }

  std::vector<timed_plan> time_plans(const std::vector<gpukit::gemm_plan>& plans, timing_mode mode) {
    const std::vector<gpukit::contender> field = with_plans(plans);
    const gpukit::measure_options options = comparison_options(mode, data_.stream());
    const bool is_brief = !is_simulated && mode != timing_mode::sustained;
    const gpukit::comparison compared = gpukit::compare(
        field, is_brief ? trial_options(mode, mode == timing_mode::single ? 15 : 5, data_.stream()) : options);
    std::vector<timed_plan> timed(plans.size());
    for (std::size_t index = 0; index < plans.size(); ++index) {
      timed[index] = {plans[index], compared[index], compared.ratio(index).value};
    }
    return timed;
  }

 private:
  gpukit::contender with_plan(const std::optional<gpukit::gemm_plan>& plan, double* error = nullptr) {
    return checked("gpukit", [this, plan](const operands& on) { subject_.enqueue(on, plan); }, data_, error);
  }

  std::vector<gpukit::contender> with_plans(const std::vector<gpukit::gemm_plan>& plans) {
    std::vector<gpukit::contender> field;
    field.reserve(plans.size());
    for (const gpukit::gemm_plan& each : plans) field.push_back(with_plan(each));
    return field;
  }

  void keep_only(const std::string& kernel) {
    const auto is_another = [&, names = kernel_names()](const gpukit::gemm_plan& plan) {
      return names.at(static_cast<std::size_t>(plan.kernel)) != kernel;
    };
    std::vector<gpukit::gemm_plan>& plans = subject_.plans;
    plans.erase(std::remove_if(plans.begin(), plans.end(), is_another), plans.end());
    if (plans.empty()) throw unsupported("the " + kernel + " kernel cannot run it on this device");
    forced_ = plans.front();
  }

  gemm_data data_;
  subject subject_;
  std::optional<gpukit::gemm_plan> forced_;
};

std::optional<gemm_case> plainer(gemm_case problem) {
  if (problem.adds == addend::apart) {
    problem.adds = addend::in_place;
    return problem;
  }
  if (problem.scales == scaling::row) {
    problem.scales = scaling::tensor;
    return problem;
  }
  if (problem.epilogue != fusion::bias_gelu && problem.type != element::bfloat16) return std::nullopt;
  problem.type = element::half;
  problem.epilogue = fusion::none;
  return problem;
}

}  // namespace

const rival* outcome::fastest_peer() const {
  const rival* best = nullptr;
  for (const rival& each : peers) {
    if (each.time.has_time() && (best == nullptr || each.ratio.value < best->ratio.value)) best = &each;
  }
  return best;
}

double regret(const std::vector<timed_plan>& plans) {
  double best = 1;
  for (const timed_plan& each : plans) best = std::max(best, each.speed);
  return best - 1;
}

bool outcome::is_right() const {
  const auto has_time = [](const auto& each) { return each.time.has_time(); };
  return time.has_time() && (!plain || has_time(*plain)) && std::all_of(peers.begin(), peers.end(), has_time) &&
         std::all_of(plans.begin(), plans.end(), has_time);
}

std::vector<outcome> run_contest(const gemm_case& problem, const std::vector<timing_mode>& modes, int plan_count,
                                 peer_library& library, gpukit::stream_ref stream) {
  entry ours(problem, library, stream);
  double error = 0;
  sharing shared(problem);
  std::vector<gpukit::contender> field = tuned_peers(library, ours.data(), shared);
  const std::size_t peer_count = field.size();
  field.insert(field.begin(), ours.contender(&error));

  std::optional<entry> plain;
  if (const std::optional<gemm_case> other = plainer(problem))
    field.push_back(plain.emplace(*other, library, stream).contender());

  std::vector<outcome> outcomes;
  for (const timing_mode mode : modes) {
    const gpukit::comparison compared =
        gpukit::compare(field, shared(comparison_options(mode, stream).flops(problem.flops())));
    const auto rival_at = [&](std::size_t index) { return rival{compared[index], compared.ratio(0, index)}; };
    outcome& found = outcomes.emplace_back(outcome{problem, ours.plan(), compared[0], error, {}, {}, {}});
    for (std::size_t index = 1; index <= peer_count; ++index) found.peers.push_back(rival_at(index));
    if (plain) found.plain = rival_at(field.size() - 1);
    if (plan_count > 0) found.plans = ours.time_plans(ours.cheapest_plans(plan_count), mode);
  }
  return outcomes;
}

plan_comparison compare_plans(const gemm_case& problem, const plan_filter& filter, peer_library& library,
                              gpukit::stream_ref stream) {
  return entry(problem, library, stream).time_plans(filter);
}

}  // namespace bench::gemm
