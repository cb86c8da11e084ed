#include "transfer/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "harness/platform.hpp"
#include "harness/require.hpp"
#include "harness/words.hpp"

namespace bench::transfer {
namespace {

constexpr std::array<test_type, 6> test_types{{{"put", route::staged, false, true},
                                               {"get", route::staged, true, false},
                                               {"ub2gm_local", route::out_of_ub, false, false},
                                               {"ub2gm_remote", route::out_of_ub, false, true},
                                               {"gm2ub_local", route::into_ub, false, false},
                                               {"gm2ub_remote", route::into_ub, true, false}}};

constexpr std::array<data_type, 10> data_types{{{"float", 4},
                                                {"int8", 1},
                                                {"int16", 2},
                                                {"int32", 4},
                                                {"int64", 8},
                                                {"uint8", 1},
                                                {"uint16", 2},
                                                {"uint32", 4},
                                                {"uint64", 8},
                                                {"char", 1}}};

// With these two limits every count of bytes fits 64 bits. The device's own limits are far lower.
constexpr number_range valid_blocks{1, 1 << 22};
constexpr number_range valid_exponents{0, 40};

template <class Table>
std::vector<std::string> choices_of(const Table& table) {
  std::vector<std::string> names{"all"};
  for (const auto& entry : table) names.insert(names.end() - 1, entry.name);
  return names;
}

/// From the options `name`, which gives one value, and `range_name`, which gives two.
range chosen_range(const char* name, std::optional<int> one, const char* range_name, const std::vector<int>& two,
                   range usual) {
  require(!one || two.empty(), "give {} or {}, not both", name, range_name);
  if (one) return {*one, *one};
  if (two.empty()) return usual;
  require(two.size() == 2, "{} takes two numbers, MIN and MAX, but got {}", range_name, two.size());
  require(two[0] <= two[1], "{0} {1} {2} is reversed: MIN comes first, as in {0} {2} {1}", range_name, two[0], two[1]);
  return {two[0], two[1]};
}

std::vector<int> each_once(const std::vector<int>& numbers) {
  std::vector<int> kept;
  for (const int number : numbers) {
    if (std::find(kept.begin(), kept.end(), number) == kept.end()) kept.push_back(number);
  }
  return kept;
}

}  // namespace

std::vector<job> sweep::jobs(const test_type& test) const {
  std::vector<job> all;
  for (const int kilobytes : test.path == route::direct ? std::vector{0} : ub_kilobytes) {
    for (int count = blocks.first; count <= blocks.last; ++count) {
      for (int exponent = exponents.first; exponent <= exponents.last; ++exponent) {
        all.push_back({test.path, count, std::int64_t{1} << exponent, kilobytes << 10, passes, test.writes_remote});
      }
    }
  }
  return all;
}

std::int64_t sweep::span() const {
  return job{route::direct, blocks.last, std::int64_t{1} << exponents.last, 0, 1}.span();
}

std::string name_of(std::optional<int> device) { return device ? fmt::format("device {}", *device) : "host"; }

void arguments::declare(option_list& options) {
  options.text("-t,--test-type", test_type_,
               "put is local memory to UB to remote memory, get the reverse, the others one leg",
               choices_of(test_types));
  options.text("-d,--datatype", data_type_, "Of the elements", choices_of(data_types));
  options.number("-b,--block-size", block_size_, "The number of blocks; 32 if not given", valid_blocks);
  options.number("--block-range", block_range_, "MIN MAX: each number of blocks from one to the other", valid_blocks);
  options.number("-e,--exponent", exponent_, "Each block moves 2^e bytes", valid_exponents);
  options.number("--exponent-range", exponent_range_, "MIN MAX; 3 20 if not given", valid_exponents);
  options.text("--device1", device1_,
               "Runs the blocks and has the local memory; 1 where there are three devices, else 0");
  options.text("--device2", device2_,
               "Has the remote memory: a device or host; the next device if there is one, else host");
  options.number("--loop-count", loop_count_, "Passes over the data for each row", {1});
  options.number("--ub-size", ub_sizes_, "Shared memory for each block in KB, one size or several",
                 {1, INT32_MAX >> 10});
  options.text("--method", method_, "direct does put and get without the UB", {"staged", "direct", "both"});
  options.text("-o,--outdir", outdir_, "Gets {rank}_{test_type}_{data_type}.csv");
}

std::vector<test_type> arguments::chosen_tests() const {
  std::vector<test_type> tests;
  for (const test_type& test : test_types) {
    if (test_type_ != "all" && test_type_ != test.name) continue;
    if (method_ != "direct") tests.push_back(test);
    if (method_ != "staged" && test.path == route::staged) {
      tests.push_back({test.name, route::direct, test.reads_remote, test.writes_remote});
    }
  }
  require(!tests.empty(), "--method direct is for put and get: {} needs the UB, so use --method staged", test_type_);
  return tests;
}

sweep arguments::chosen_sweep() const {
  sweep chosen{chosen_tests(),
               {},
               chosen_range("--block-size", block_size_, "--block-range", block_range_, {32, 32}),
               chosen_range("--exponent", exponent_, "--exponent-range", exponent_range_, {3, 20}),
               each_once(ub_sizes_),
               loop_count_};
  for (const data_type& type : data_types) {
    if (data_type_ != "all" && data_type_ != type.name) continue;
    require(
        std::int64_t{1} << chosen.exponents.first >= type.bytes,
        "an exponent of {} gives a block less than one {}, which has {} bytes: raise --exponent or --exponent-range",
        chosen.exponents.first, type.name, type.bytes);
    chosen.types.push_back(type);
  }
  return chosen;
}

device_pair arguments::chosen_devices(int device_count) const {
  const auto device = [&](const char* option, const std::string& text, const char* alternative = "") {
    for (int index = 0; index < device_count; ++index) {
      if (text == std::to_string(index)) return index;
    }
    throw std::invalid_argument(fmt::format("{} is {}, but there is no such device: give 0{}{}", option, quote(text),
                                            device_count > 1 ? fmt::format(" to {}", device_count - 1) : "",
                                            alternative));
  };
  std::optional<int> remote;
  if (!device2_.empty() && normal_name(device2_) != "host") remote = device("--device2", device2_, ", or host");

  require(device1_.empty() || !given_device, "--device and --device1 mean the same: give one of them");
  int local = device_count >= 3 ? 1 : 0;
  if (local == remote) local = (local + 1) % device_count;
  if (given_device) local = device("--device", std::to_string(*given_device));
  if (!device1_.empty()) local = device("--device1", device1_);

  if (device2_.empty() && device_count > 1) remote = (local + 1) % device_count;
  return {local, remote};
}

}  // namespace bench::transfer
