// One point of a case being run: it hands out parameters and arrays, checks the answer and times the work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <gpukit/runtime.hpp>
#include <vector>

#include "cases/registry.hpp"
#include "cases/support/arrays.hpp"
#include "cases/support/figure.hpp"

namespace bench::cases {

/// An element may be off by `relative` times its expected size, plus `absolute`.
struct tolerance {
  double relative = 0;
  double absolute = 0;
};

/// An input or an expected answer holds float, half or unsigned, and an input may also hold float8_e4m3.
class trial {
 public:
  trial(const point& values, const run_options& options) : values_(values), options_(options) {}

  [[nodiscard]] std::int64_t number(const char* parameter) const;
  [[nodiscard]] bool is(const char* parameter, const char* choice) const;
  [[nodiscard]] bool is_tuned() const { return options_.tuned; }
  /// A seed for `uniform_at` that follows from the run's, and differs from call to call.
  std::uint64_t next_seed();
  /// The threads of so many blocks for each SM; of one on the simulator.
  [[nodiscard]] static std::int64_t threads_filling(int blocks_per_multiprocessor);

  /// Ends the point as skipped. Any other exception ends it as failed.
  [[noreturn]] static void skip(const char* reason);
  /// Says what a point that is still measured had to leave out.
  void note(const char* remark);

  // Arrays last as long as the trial. If one does not fit, the point is skipped.

  /// Uniform over [`low`, `high`).
  template <class T>
  random_array<T> input(std::int64_t count, float low = -1, float high = 1);
  array<unsigned> upload(const std::vector<unsigned>& values);
  /// Has every bit set before a checked call, which has to write all that is expected of it.
  template <class T>
  array<T> output(std::int64_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T), 0xff)), count};
  }
  /// Is all zeros before a checked call.
  template <class T>
  array<T> zeros(std::int64_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T), 0)), count};
  }
  template <class T>
  array<T> scratch(std::int64_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T), keep)), count};
  }

  /// After a checked call, `answer[i]` is to be `expected(i)`. Of a long array, some thousands are compared.
  template <class T>
  void expect(const array<T>& answer, const std::function<double(std::int64_t)>& expected, tolerance allowed = {});
  /// For an answer that is easier to recognise than to predict. `quality` completes "it is not".
  void expect(const array<unsigned>& answer, const char* quality,
              const std::function<bool(const std::vector<unsigned>&)>& has_it);
  /// Runs between a checked call and its check, to bring an answer from the host to the device.
  void before_check(const std::function<void()>& step) { before_check_ = step; }

  /// Calls `work` once and checks all that is expected, then warms up and times it. Once for each series.
  void measure(const figure& wanted, const std::function<void(gpukit::stream_ref)>& work);

  [[nodiscard]] outcome result() const;

 private:
  static constexpr int keep = -1;

  struct allocation {
    gpukit::device_buffer<std::byte> memory;
    int fill;
  };

  /// Each byte is set to `fill` before a checked call.
  void* allocate(std::size_t bytes, int fill);
  [[nodiscard]] const value& value_of(const char* parameter) const;

  const point& values_;
  const run_options& options_;
  std::uint64_t seeds_given_ = 0;
  std::vector<allocation> allocations_;
  std::size_t allocated_bytes_ = 0;
  std::function<void()> before_check_;
  /// Each throws if the answer is wrong.
  std::vector<std::function<void()>> checks_;
  outcome so_far_;
};

/// Adds a case whose name and group come from the path of its file.
void define_case(const char* file, const char* summary, const std::vector<parameter>& parameters, void (*run)(trial&));

}  // namespace bench::cases
