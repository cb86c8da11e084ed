// What gpukit-bench reduce and gpukit-bench copy share: the method, the tables and the report.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <gpukit/measure.hpp>
#include <optional>
#include <string>
#include <vector>

#include "harness/command.hpp"
#include "harness/table.hpp"
#include "harness/timing_modes.hpp"
#include "harness/vendors.hpp"

namespace bench::memory {

/// Each contender brings its own check.
struct entry {
  std::string name;
  /// What has to be read plus what has to be written.
  std::int64_t bytes;
  gpukit::contender ours;
  std::optional<gpukit::contender> peer = std::nullopt;
};

/// A size of the set 'sizes'. Calls rotate over copies of the input, so that they miss L2. The tiniest still hit it.
struct rotation {
  explicit rotation(int exponent);

  [[nodiscard]] std::int64_t all_floats() const { return floats * copies; }
  /// Of the copy that a call takes, in floats.
  [[nodiscard]] std::int64_t offset(std::int64_t call) const { return call % copies * floats; }

  std::string name;
  std::int64_t floats;
  std::int64_t copies;
};

class contest {
 public:
  contest(report& results, gpukit::timing_mode mode_of_rates) : results_(results), mode_of_rates_(mode_of_rates) {}

  [[nodiscard]] gpukit::stream_ref stream() const { return stream_; }
  [[nodiscard]] bool passed() const { return passed_; }

  /// Times the entry beside its peer, in stream mode and in single mode. `poison` spoils the output before each.
  void compare_with_peer(const entry& timed, const std::function<void()>& poison);
  /// Prints the comparisons so far, and their geometric mean and least ratio.
  void present_comparisons(const std::string& title);

  /// Times the entry in turns with the peer and with `aligned_copy`, whose bandwidth is the yardstick.
  void rate(const entry& rated, const entry& aligned_copy);
  /// Prints the rates since the last call. `key` starts their fields' names in the report's summary.
  void present_rates(const std::string& title, const std::string& key);

 private:
  /// Ours first, then the peer if there is one, then `last`.
  gpukit::comparison compare(const entry& timed, const entry* last, const gpukit::measure_options& options);

  report& results_;
  gpukit::timing_mode mode_of_rates_;
  gpukit::stream stream_;
  bool passed_ = true;
  table comparisons_{{"case", "stream us", "peer us", "ratio", "single us", "peer us", "ratio", "check"}};
  table rates_{{"case", "GB/s", "% of copy", "peer", "peer GB/s", "ratio", "check"}};
  std::vector<double> stream_ratios_;
  std::vector<double> single_ratios_;
  std::vector<double> shares_;
};

/// The options of both commands. Runs `Command::run_sets<Vendor>(contest&)` for the chosen vendor.
template <class Command>
class command_of_sets : public command {
 protected:
  [[nodiscard]] bool wants(const std::string& set) const {
    return sets_.empty() || std::find(sets_.begin(), sets_.end(), set) != sets_.end();
  }

  /// 2^10, 2^12 and so on up to --largest.
  [[nodiscard]] std::vector<rotation> sizes() const {
    std::vector<rotation> all;
    for (int exponent = 10; std::int64_t{1} << exponent <= largest_; exponent += 2) all.emplace_back(exponent);
    return all;
  }

  /// --size, in whole KiB.
  [[nodiscard]] std::int64_t bytes() const { return bytes_ >> 10 << 10; }

 private:
  void declare(option_list& options) override {
    constexpr std::int64_t most = std::int64_t{1} << 40;
    options.text("--set", sets_, "One or more; all if not given", Command::set_names());
    options.number("--largest", largest_, "The set 'sizes' goes up to this many floats", {1 << 10, most});
    options.number("--size", bytes_, "Of the input of each case in the other sets", {16 << 10, most, true});
    options.text("--mode", mode_, "Of the other sets' times", {"stream", "mixed", "single"});
  }

  bool run(report& results) override {
    results.summary.emplace_back("input_bytes", bytes());
    contest bench(results, mode_named(mode_));
    return with_vendor([&](auto vendor) {
      static_cast<const Command&>(*this).template run_sets<decltype(vendor)>(bench);
      return bench.passed();
    });
  }

  std::vector<std::string> sets_;
  std::string mode_ = "stream";
  std::int64_t largest_ = is_simulated ? 1 << 16 : 1 << 30;
  std::int64_t bytes_ = is_simulated ? 64 << 10 : 256 << 20;
};

}  // namespace bench::memory
