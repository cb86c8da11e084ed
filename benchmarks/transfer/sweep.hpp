// What the options ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/options.hpp"
#include "transfer/job.hpp"

namespace bench::transfer {

struct test_type {
  const char* name;
  route path;
  bool reads_remote;
  bool writes_remote;

  [[nodiscard]] bool uses_remote() const { return reads_remote || writes_remote; }
};

struct data_type {
  const char* name;
  int bytes;
};

/// Both ends count.
struct range {
  int first;
  int last;
};

struct sweep {
  /// The direct put and get are tests of their own.
  std::vector<test_type> tests;
  std::vector<data_type> types;
  range blocks;
  range exponents;
  std::vector<int> ub_kilobytes;
  int passes;

  /// In the order of a file's rows, and without their memory.
  [[nodiscard]] std::vector<job> jobs(const test_type& test) const;
  /// The memory that the largest job takes, on each side.
  [[nodiscard]] std::int64_t span() const;
};

struct device_pair {
  int local;
  /// Empty for the host.
  std::optional<int> remote;
};

/// "device 1", or with none "host".
std::string name_of(std::optional<int> device);

/// The options as typed. Each call throws, saying what to change, if they make no sense.
class arguments {
 public:
  void declare(option_list& options);

  [[nodiscard]] sweep chosen_sweep() const;
  [[nodiscard]] device_pair chosen_devices(int device_count) const;
  [[nodiscard]] const std::string& outdir() const { return outdir_; }

 private:
  [[nodiscard]] std::vector<test_type> chosen_tests() const;

  std::string test_type_ = "put";
  std::string data_type_ = "float";
  std::string method_ = "staged";
  std::optional<int> block_size_;
  std::vector<int> block_range_;
  std::optional<int> exponent_;
  std::vector<int> exponent_range_;
  std::string device1_;
  std::string device2_;
  int loop_count_ = 1000;
  std::vector<int> ub_sizes_{16};
  std::string outdir_ = "output";
};

}  // namespace bench::transfer
