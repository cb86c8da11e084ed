// A GPU thread is a fiber: a function on a stack of its own that can stop at a barrier and go on later.
#pragma once

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cfenv>
#include <csetjmp>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#define GPUKIT_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GPUKIT_ADDRESS_SANITIZER
#endif
#endif

#ifdef GPUKIT_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace gpukit::detail::simulator {

namespace context = boost::context::detail;

struct stack_bounds {
  const void* bottom = nullptr;
  std::size_t bytes = 0;
};

// AddressSanitizer has to be told which stack is in use.
#ifdef GPUKIT_ADDRESS_SANITIZER
inline void announce_switch(void** saved, stack_bounds to) {
  __sanitizer_start_switch_fiber(saved, to.bottom, to.bytes);
}
inline void confirm_switch(void* saved, stack_bounds& from) {
  __sanitizer_finish_switch_fiber(saved, &from.bottom, &from.bytes);
}
inline void forget_frames(stack_bounds stack) { __asan_unpoison_memory_region(stack.bottom, stack.bytes); }
#else
inline void announce_switch(void** /*saved*/, stack_bounds /*to*/) {}
inline void confirm_switch(void* /*saved*/, stack_bounds& /*from*/) {}
inline void forget_frames(stack_bounds /*stack*/) {}
#endif

/// Runs one job after another on the same stack. It uses Boost's bare switch, because boost::context::fiber needs
/// exceptions and would unwind the stack of a thread whose kernel has failed.
class fiber {
 public:
  using job = void (*)(void*);

  /// Null if there is no memory for a stack.
  static std::unique_ptr<fiber> make() {
    void* const memory = mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    std::unique_ptr<fiber> made(new fiber(static_cast<char*>(memory) + guard_bytes));
    if (mprotect(made->stack_, stack_bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
    made->self_ = context::make_fcontext(made->stack_ + stack_bytes, stack_bytes, run_jobs);
    return made;
  }

  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  ~fiber() {
    forget_frames(bounds());
    munmap(stack_ - guard_bytes, guard_bytes + stack_bytes);
  }

  void assign(job function, void* argument) {
    job_ = function;
    argument_ = argument;
  }

  [[nodiscard]] bool is_idle() const { return job_ == nullptr; }

  [[nodiscard]] const void* top() const { return stack_ + stack_bytes; }

  /// Runs the job until it suspends or ends.
  void resume() {
    void* saved = nullptr;
    stack_bounds ignored;
    announce_switch(&saved, bounds());
    self_ = context::jump_fcontext(self_, this).fctx;
    confirm_switch(saved, ignored);
  }

  /// Called by the job: returns to whoever resumed it.
  void suspend() {
    void* saved = nullptr;
    announce_switch(&saved, caller_stack_);
    caller_ = context::jump_fcontext(caller_, nullptr).fctx;
    confirm_switch(saved, caller_stack_);
  }

  /// Called by the job: ends it at once, without unwinding.
  [[noreturn]] void end_job() {
    std::longjmp(between_jobs_, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
  }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{256} * 1024;
  static constexpr std::size_t guard_bytes = std::size_t{64} * 1024;

  explicit fiber(char* stack) : stack_(stack) {}

  [[noreturn]] static void run_jobs(context::transfer_t first) {
    fiber& self = *static_cast<fiber*>(first.data);
    self.caller_ = first.fctx;
    confirm_switch(nullptr, self.caller_stack_);
    // Each fiber has its own floating-point mode. The host's may flush tiny numbers to zero.
    std::fesetenv(FE_DFL_ENV);
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): kernels may be built without exceptions
    if (setjmp(self.between_jobs_) != 0) self.wait_for_job();
    for (;; self.wait_for_job()) self.job_(self.argument_);
  }

  void wait_for_job() {
    job_ = nullptr;
    suspend();
  }

  [[nodiscard]] stack_bounds bounds() const { return {stack_, stack_bytes}; }

  char* stack_;
  context::fcontext_t self_ = nullptr;
  context::fcontext_t caller_ = nullptr;
  stack_bounds caller_stack_;
  std::jmp_buf between_jobs_{};
  job job_ = nullptr;
  void* argument_ = nullptr;
};

/// Making a stack takes system calls, so idle fibers are kept.
class fiber_pool {
 public:
  /// Never destroyed, because a static destructor may launch a kernel.
  static fiber_pool& instance() {
    static auto* const pool = new fiber_pool;
    return *pool;
  }

  /// Null if there is no memory for a stack.
  std::unique_ptr<fiber> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return fiber::make();
    std::unique_ptr<fiber> taken = std::move(idle_.back());
    idle_.pop_back();
    return taken;
  }

  void give_back(std::unique_ptr<fiber> idle) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(idle));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<fiber>> idle_;
};

}  // namespace gpukit::detail::simulator
