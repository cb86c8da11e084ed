// What the options ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/command.hpp"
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

/// From the environment that mpirun or srun sets; 0 outside them.
std::int64_t launcher_rank();

/// The options as typed. Each call throws, saying what to change, if they make no sense.
class arguments {
 public:
  std::vector<option> options();

  [[nodiscard]] sweep chosen_sweep() const;
  [[nodiscard]] device_pair chosen_devices(int device_count) const;
  [[nodiscard]] const std::string& outdir() const { return outdir_; }

 private:
  [[nodiscard]] std::vector<test_type> chosen_tests() const;

  std::string test_type_ = "put";
  std::string data_type_ = "float";
  std::string method_ = "staged";
  std::string block_size_;
  std::vector<std::string> block_range_;
  std::string exponent_;
  std::vector<std::string> exponent_range_;
  std::string device1_;
  std::string device2_;
  std::string loop_count_ = "1000";
  std::vector<std::string> ub_sizes_{"16"};
  std::string outdir_ = "output";
};

}  // namespace bench::transfer
