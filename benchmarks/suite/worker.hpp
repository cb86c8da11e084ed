// Cases run in a child process, because a kernel's fault spoils the runtime for the rest of its process's life.
// The parent never touches the runtime, which is what makes it safe to fork.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/report.hpp"

namespace bench::suite {

/// The child threw, died or took too long. It is of no further use.
struct worker_lost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class worker {
 public:
  using answer = std::vector<record>;

  /// The child calls `serve` for each question.
  explicit worker(const std::function<answer(std::int64_t)>& serve);
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  ~worker();

  answer ask(std::int64_t question, std::int64_t timeout_seconds);

 private:
  std::string receive(std::int64_t timeout_seconds);
  /// Returns how it ended.
  std::string end_child();

  int child_ = -1;
  int socket_ = -1;
  bool is_busy_ = false;
};

}  // namespace bench::suite
