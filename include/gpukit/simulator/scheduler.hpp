// Runs the threads of one block. Each thread, and then each warp, gets as far ahead of the others as the barriers
// let it, so a missing barrier gives a wrong answer instead of a lucky one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <gpukit/compat/visibility.hpp>
#include <gpukit/simulator/async_copy.hpp>
#include <gpukit/simulator/coordinates.hpp>
#include <gpukit/simulator/fiber.hpp>
#include <gpukit/simulator/messages.hpp>
#include <gpukit/simulator/observer.hpp>
#include <gpukit/simulator/order.hpp>
#include <gpukit/simulator/shared_memory.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace gpukit::detail::simulator {

inline constexpr int max_warp_size = 64;
inline constexpr lane_mask all_lanes = ~lane_mask{0};

/// What each lane brought to a warp-wide operation; null for a lane that takes no part.
using lane_records = std::array<void*, max_warp_size>;
using warp_operation = void (*)(const lane_records&);

/// Something for which threads can wait, apart from `__syncthreads` and the warp-wide operations.
class awaited {
 public:
  virtual ~awaited() = default;
  /// What the report of a deadlock calls it.
  [[nodiscard]] virtual std::string name() const = 0;
};

class block_scheduler {
 public:
  /// The block has blockDim threads. The first thing that goes wrong in it is written to `failure`.
  block_scheduler(const std::function<void()>& kernel, std::size_t shared_bytes, int rank, std::string& failure)
      : kernel_(kernel),
        rank_(rank),
        failure_(failure),
        threads_(volume(blockDim)),
        warps_((size() + warpSize - 1) / warpSize),
        order_(in_current_order(size())),
        memory_(shared_bytes, rank) {
    for (int turn = 0; turn < size(); ++turn) threads_[order_[turn]].turn = turn;
  }

  void start(dim3 index) {
    index_ = index;
    memory_.poison_all();
    live_threads_ = size();
    for (int thread = 0; thread < size(); ++thread) warps_[thread / warpSize].live |= lane_bit(thread);
    wake_block();
  }

  [[nodiscard]] bool can_run() const { return !ready_.empty() || !gathering_.empty(); }

  /// Runs a thread until it waits or ends. True if it has ended.
  bool run_next_thread() {
    if (ready_.empty()) wake_gathering_lanes();
    current_ = ready_.back();
    ready_.pop_back();
    std::unique_ptr<fiber>& stack = threads_[current_].stack;
    if (!stack) {
      stack = fiber_pool::instance().take();
      if (!stack) {
        report("the host has no memory for its stack");
        return false;
      }
      stack->assign(thread_main, this);
    }
    threadIdx = unflatten(current_, blockDim);
    observe<&observer::enter_thread>(rank_, current_, stack->top());
    stack->resume();
    observe<&observer::watch_accesses>(false);
    if (!stack->is_idle()) return false;
    retire_current_thread();
    return true;
  }

  /// A line for each run of threads that wait at one place for the same thing.
  [[nodiscard]] std::string describe_waits() const {
    std::string lines;
    for (int first = 0, last = 0; first < size(); first = ++last) {
      const thread_state& waiter = threads_[first];
      if (waiter.event == nullptr) continue;
      const auto is_alike = [&](const thread_state& other) {
        return other.event == waiter.event && other.waits_at.is(waiter.waits_at);
      };
      while (last + 1 < size() && is_alike(threads_[last + 1])) ++last;
      lines += text_of("\n  block ", text_of_index(index_),
                       first == last ? text_of(", thread ", first) : text_of(", threads ", first, " to ", last),
                       ": at ", waiter.waits_at, ", for ", waiter.event->name());
    }
    return lines;
  }

  // These two are for when no thread of the cluster can run.

  void report_deadlock(const std::string& state) {
    for (int thread = 0; thread < size(); ++thread) {
      const thread_state& waiter = threads_[thread];
      if (waiter.event != nullptr) return report(thread, text_of(waiter.waits_at, ": deadlock. These wait:", state));
    }
  }

  void report_divergence() {
    for (int thread = 0; thread < size(); ++thread) {
      if ((warps_[thread / warpSize].waiting & lane_bit(thread)) != 0) {
        return report(thread, "it waits in a warp-wide operation for lanes that never join it");
      }
      if (at_barrier_ > 0 && !threads_[thread].stack) {
        return report(thread, text_of("divergent barrier: this thread ended while others wait at ", barrier_));
      }
    }
  }

  // The rest is called by the kernel's threads.

  [[nodiscard]] dim3 index() const { return index_; }
  [[nodiscard]] int size() const { return static_cast<int>(threads_.size()); }
  [[nodiscard]] int thread() const { return current_; }
  [[nodiscard]] int lane() const { return current_ % warpSize; }
  [[nodiscard]] int live_threads() const { return live_threads_; }
  [[nodiscard]] lane_mask live_lanes(int warp) const { return warps_[warp].live; }
  /// In this thread's last warp-wide operation.
  [[nodiscard]] lane_mask lanes_that_met() const { return threads_[current_].mask; }
  [[nodiscard]] shared_memory& memory() { return memory_; }
  [[nodiscard]] async_copy_queue& async_copies() { return threads_[current_].async_copies; }

  /// Ends the launch with an error that names this block and thread. The thread's stack is dropped, not unwound, so
  /// the reason comes in parts: a string that the caller had built would leak.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... reason) {
    threads_[current_].frame = __builtin_frame_address(0);
    report(simulator::text_of(reason...));
    threads_[current_].stack->suspend();
    std::terminate();
  }

  /// The same for a thread that goes on to return, or has returned.
  void report(const std::string& reason) { report(current_, reason); }

  [[noreturn]] void exit_thread() { threads_[current_].stack->end_job(); }

  /// The thread looks at `is_over` again whenever it is woken.
  template <class Condition>
  void wait_until(const awaited& event, source_location where, const Condition& is_over) {
    thread_state& self = threads_[current_];
    while (!is_over()) {
      self.event = &event;
      self.waits_at = where;
      self.stack->suspend();
    }
  }

  /// False if no thread waits for the event.
  bool wake(const awaited& event) {
    const std::size_t before = ready_.size();
    for (auto thread = order_.rbegin(); thread != order_.rend(); ++thread) {
      if (threads_[*thread].event != &event) continue;
      threads_[*thread].event = nullptr;
      ready_.push_back(static_cast<int>(*thread));
    }
    return ready_.size() > before;
  }

  /// The threads that `wake_others` wakes run before this one goes on.
  template <class Wake>
  void give_way(const Wake& wake_others) {
    ready_.push_back(current_);
    wake_others();
    threads_[current_].stack->suspend();
  }

  /// Every thread that can run does so before this one goes on.
  void yield() {
    ready_.insert(ready_.begin(), current_);
    threads_[current_].stack->suspend();
  }

  /// Returns how many of the block's threads agree.
  int synchronize_block(source_location where, bool agrees = false) {
    if (at_barrier_ == 0) barrier_ = where;
    if (!where.is(barrier_)) {
      fail("divergent barrier: this thread is at ", where, " while others wait at ", barrier_);
    }
    agreeing_ += agrees ? 1 : 0;
    if (++at_barrier_ == size()) {
      observe<&observer::synchronize_block>();
      wake_block();
    }
    threads_[current_].stack->suspend();
    return agreed_;
  }

  /// Waits until nothing else in the block can run, and returns the lanes of this warp that have come to `where`.
  lane_mask lanes_that_reach(source_location where) {
    thread_state& self = threads_[current_];
    self.waits_at = where;
    gathering_.push_back(current_);
    self.stack->suspend();
    return self.mask;
  }

  /// Waits for the live lanes of `mask`; then `operation` runs once, on the records of them all.
  void converge(lane_mask mask, warp_operation operation, void* record, warp_ordering ordering) {
    thread_state& self = threads_[current_];
    self.frame = __builtin_frame_address(0);
    self.ordering = ordering;
    self.mask = mask;
    self.operation = operation;
    self.record = record;
    warps_[current_ / warpSize].waiting |= lane_bit(current_);
    complete_if_converged(current_);
    self.stack->suspend();
    self.frame = nullptr;
  }

 private:
  struct thread_state {
    std::unique_ptr<fiber> stack;  // null before the thread starts and after it ends
    int turn = 0;
    lane_mask mask = 0;
    warp_operation operation = nullptr;
    void* record = nullptr;
    warp_ordering ordering = warp_ordering::reads;
    const void* frame = nullptr;  // while it fails, or is in a warp-wide operation
    const awaited* event = nullptr;
    source_location waits_at{};
    async_copy_queue async_copies;
  };

  struct warp_state {
    lane_mask live = 0;
    lane_mask waiting = 0;
  };

  static lane_mask lane_bit(int thread) { return lane_mask{1} << thread % warpSize; }

  static void thread_main(void* scheduler) { static_cast<block_scheduler*>(scheduler)->kernel_(); }

  void retire_current_thread() {
    fiber_pool::instance().give_back(std::move(threads_[current_].stack));
    --live_threads_;
    async_copies().abandon();
    // The lanes that wait for this one need wait no longer.
    warp_state& warp = warps_[current_ / warpSize];
    warp.live &= ~lane_bit(current_);
    for (int other = 0; other < warpSize && warp.waiting != 0; ++other) {
      if ((warp.waiting >> other & 1) != 0) complete_if_converged(current_ - lane() + other);
    }
  }

  void wake_block() {
    at_barrier_ = 0;
    agreed_ = std::exchange(agreeing_, 0);
    ready_.assign(order_.rbegin(), order_.rend());
  }

  /// Wakes those at the earliest line, so that the others can meet them again after a branch.
  void wake_gathering_lanes() {
    source_location first = threads_[gathering_.front()].waits_at;
    for (const int thread : gathering_) {
      if (threads_[thread].waits_at.line < first.line) first = threads_[thread].waits_at;
    }
    std::vector<lane_mask> gathered(warps_.size());
    for (const int thread : std::exchange(gathering_, {})) {
      const bool wakes = threads_[thread].waits_at.is(first);
      if (wakes) gathered[thread / warpSize] |= lane_bit(thread);
      (wakes ? ready_ : gathering_).push_back(thread);
    }
    std::reverse(ready_.begin(), ready_.end());
    for (const int thread : ready_) threads_[thread].mask = gathered[thread / warpSize];
  }

  void complete_if_converged(int waiter) {
    warp_state& warp = warps_[waiter / warpSize];
    const lane_mask members = threads_[waiter].mask & warp.live;
    if ((warp.waiting & members) != members) return;
    const auto first_woken = static_cast<std::ptrdiff_t>(ready_.size());
    lane_records records{};
    for (int other = 0; other < warpSize; ++other) {
      if ((members >> other & 1) == 0) continue;
      const int member = waiter - waiter % warpSize + other;
      if (threads_[member].operation != threads_[waiter].operation) {
        report(member, "the lanes of a warp are in different warp-wide operations");
        return;
      }
      records[other] = threads_[member].record;
      threads_[member].mask = members;
      ready_.push_back(member);
    }
    warp.waiting &= ~members;
    std::sort(ready_.begin() + first_woken, ready_.end(),
              [&](int left, int right) { return threads_[left].turn > threads_[right].turn; });
    observe<&observer::synchronize_lanes>(members, threads_[waiter].ordering);
    threads_[waiter].operation(records);
  }

  void report(int thread, const std::string& reason) {
    if (!failure_.empty()) return;
    const thread_state& state = threads_[thread];
    if (the_observer != nullptr && state.frame != nullptr) {
      failure_ = the_observer->locate({state.frame, state.stack->top()}) + ": ";
    }
    failure_ +=
        text_of("block ", text_of_index(index_), ", thread ", text_of_index(unflatten(thread, blockDim)), ": ", reason);
  }

  const std::function<void()>& kernel_;
  int rank_;
  std::string& failure_;
  std::vector<thread_state> threads_;
  std::vector<warp_state> warps_;
  std::vector<std::int64_t> order_;
  std::vector<int> ready_;  // the last runs next
  std::vector<int> gathering_;
  shared_memory memory_;
  dim3 index_;
  int live_threads_ = 0;
  int current_ = 0;
  int at_barrier_ = 0;
  int agreeing_ = 0;  // at the barrier that is filling
  int agreed_ = 0;    // at the one before
  source_location barrier_{};
};

GPUKIT_PROCESS_WIDE inline thread_local block_scheduler* running_block = nullptr;

/// Ends the launch, if there is one, unless `address` is a multiple of `bytes`.
inline void require_aligned(const void* address, std::size_t bytes, const char* access) {
  const volatile auto number = reinterpret_cast<std::uintptr_t>(address);  // or the compiler would trust the type
  const std::size_t excess = number % bytes;
  if (excess == 0 || running_block == nullptr) return;
  running_block->fail("misaligned ", access, ": the address is ", excess, " bytes past a multiple of ", bytes);
}

}  // namespace gpukit::detail::simulator
