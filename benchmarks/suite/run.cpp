// gpukit-bench run: measures a suite's points one by one, and saves the results as it goes.
#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <map>
#include <optional>

#include "harness/platform.hpp"
#include "harness/ranks.hpp"
#include "harness/stop_signals.hpp"
#include "suite/built_in.hpp"
#include "suite/result_files.hpp"
#include "suite/rows.hpp"
#include "suite/selection.hpp"
#include "suite/worker.hpp"

namespace bench::suite {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// One run of a plan on one device.
class suite_run {
 public:
  suite_run(plan planned, const job_place& place, const std::string& folder, report& results)
      : plan_(std::move(planned)), place_(place), results_(results), files_(folder, file_name()) {}

  bool run() {
    start_worker();
    save();
    try {
      while (finished_ < plan_.steps.size()) run_next_step();
    } catch (...) {
      save();
      print_summary();
      throw;
    }
    print_summary();
    return has_passed();
  }

 private:
  static constexpr std::int64_t open_the_device = -1;
  static constexpr std::int64_t seconds_to_open = 300;

  [[nodiscard]] std::string file_name() const {
    std::string host = host_name();
    std::replace(host.begin(), host.end(), '/', '_');
    std::string name = fmt::format("{:%Y%m%d-%H%M%S}-{}", started_, host);
    if (place_.ranks > 1) name += fmt::format("-rank{}", place_.rank);
    if (given_device) name += fmt::format("-device{}", *given_device);
    return runs_on_simulator() ? name + "-simulated" : name;
  }

  /// In the child.
  worker::answer serve(std::int64_t question) {
    if (question == open_the_device) {
      plan_.options.device = given_device ? *given_device : device_for(place_, count_devices());
      return {open_device(plan_.options.device)};
    }
    const step& next = plan_.steps.at(question);
    return rows_of(next, next.definition->run(next.point, plan_.options));
  }

  void start_worker() {
    worker_.emplace([this](std::int64_t question) { return serve(question); });
    results_.platform = worker_->ask(open_the_device, seconds_to_open).at(0);
  }

  void run_next_step() {
    throw_if_interrupted();
    if (!worker_) start_worker();
    const step& next = plan_.steps[finished_];
    std::vector<record> rows;
    try {
      rows = worker_->ask(finished_, plan_.timeout_seconds);
    } catch (const worker_lost& lost) {
      rows = rows_of(next, {cases::status::failed, lost.what()});
    }
    const std::string status = value_in<std::string>(rows.front(), "status");
    ++counts_[status];
    ++finished_;
    results_.results.insert(results_.results.end(), rows.begin(), rows.end());
    // Each save writes all rows again, which after every point of a long sweep would outlast the measuring.
    const bool ends_case = finished_ == plan_.steps.size() || plan_.steps[finished_].definition != next.definition;
    if (ends_case || seconds() > saved_at_ + 2) save();

    const std::string total = std::to_string(plan_.steps.size());
    fmt::print("{}[{:>{}}/{}] {:<44} {}\n", prefix(), finished_, total.size(), total,
               next.definition->name + " " + point_text(next), progress_text(rows));
    if (status == "failed") worker_.reset();  // whatever went wrong, the next point does not inherit it
  }

  bool has_passed() { return finished_ == plan_.steps.size() && counts_["failed"] + counts_["build_failure"] == 0; }

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void save() {
    results_.summary = {{"name", files_.path().substr(files_.path().rfind('/') + 1)},
                        {"suite", plan_.name},
                        {"started", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", started_)},
                        {"seconds", seconds()},
                        {"host", host_name()},
                        {"rank", place_.rank},
                        {"ranks", place_.ranks},
                        {"commit", built_commit()},
                        {"requested_mode", plan_.options.mode},
                        {"seed", plan_.options.seed},
                        {"tuned", plan_.options.tuned},
                        {"points_planned", plan_.steps.size()},
                        {"points_finished", finished_},
                        {"all_checks_passed", has_passed()}};
    files_.save(results_);
    results_.summary.pop_back();  // the harness adds its own for --json
    saved_at_ = seconds();
  }

  [[nodiscard]] std::string prefix() const { return place_.ranks > 1 ? fmt::format("rank {}: ", place_.rank) : ""; }

  void print_summary() {
    fmt::print("{}{} of {} points in {:.0f} s: {} measured, {} skipped, {} failed, {} not built\n", prefix(), finished_,
               plan_.steps.size(), seconds(), counts_["measured"], counts_["skipped"], counts_["failed"],
               counts_["build_failure"]);
    fmt::print("{}Results: {}.json and .csv\n", prefix(), files_.path());
  }

  plan plan_;
  job_place place_;
  report& results_;
  std::tm started_ = fmt::gmtime(std::time(nullptr));
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  result_files files_;
  std::optional<worker> worker_;
  std::size_t finished_ = 0;
  double saved_at_ = 0;
  /// Points by status.
  std::map<std::string, int> counts_;
};

class run_command : public suite_command {
  void declare(option_list& options) override {
    suite_command::declare(options);
    options.text("-o,--out,--outdir", folder_, "The folder for the results; nothing in it is overwritten");
    options.flag("--tuned", tuned_, "Add gpukit's fastest paths to the PTX-free ones");
  }

  bool run(report& results) override {
    plan planned = load();
    planned.options.tuned |= tuned_;
    const job_place place = find_job_place();
    catch_stop_signals();
    return place.ranks > 1 ? run_as_rank(planned, place, results) : suite_run(planned, place, folder_, results).run();
  }

  /// Launchers end the whole job when a rank exits with a failure, so such a rank lets the others finish first.
  bool run_as_rank(const plan& planned, const job_place& place, report& results) const {
    try {
      if (suite_run(planned, place, folder_, results).run()) return true;
    } catch (const std::exception& failure) {
      fmt::print(stderr, "error: rank {} on {}: {}\n", place.rank, host_name(), failure.what());
    }
    wait_for_other_runs(folder_, planned.timeout_seconds + 30);
    return false;
  }

  std::string folder_ = "report";
  bool tuned_ = false;
};

const registration<run_command> run_registered("run", "Run a suite of cases, and write the results to report/");

}  // namespace
}  // namespace bench::suite
