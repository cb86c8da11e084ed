// A GPU thread is a fiber: a function on a stack of its own that can stop at a barrier and go on later.
#pragma once

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstddef>
#include <memory>
#include <new>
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

/// Runs one job after another on the same stack.
class fiber {
 public:
  using job = void (*)(void*);

  fiber() : stack_(allocator().allocate()) {
    self_ = boost::context::fiber(std::allocator_arg, boost::context::preallocated(stack_.sp, stack_.size, stack_),
                                  borrowed_stack{}, [this](boost::context::fiber&& caller) -> boost::context::fiber {
                                    caller_ = std::move(caller);
                                    confirm_switch(nullptr, caller_stack_);
                                    for (;;) {
                                      job_(argument_);
                                      job_ = nullptr;
                                      suspend();
                                    }
                                  });
  }

  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  /// Drops the stack without unwinding it, as a GPU drops a thread whose kernel has failed.
  ~fiber() {
    new (&self_) boost::context::fiber();
    forget_frames(bounds());
    allocator().deallocate(stack_);
  }

  void assign(job function, void* argument) {
    job_ = function;
    argument_ = argument;
  }

  [[nodiscard]] bool is_idle() const { return job_ == nullptr; }

  /// Runs the job until it suspends or ends.
  void resume() {
    void* saved = nullptr;
    stack_bounds ignored;
    announce_switch(&saved, bounds());
    self_ = std::move(self_).resume();
    confirm_switch(saved, ignored);
  }

  /// Called by the job: returns to whoever resumed it.
  void suspend() {
    void* saved = nullptr;
    announce_switch(&saved, caller_stack_);
    caller_ = std::move(caller_).resume();
    confirm_switch(saved, caller_stack_);
  }

 private:
  struct borrowed_stack {
    void deallocate(boost::context::stack_context& /*stack*/) noexcept {}
  };

  static boost::context::protected_fixedsize_stack allocator() { return {std::size_t{256} * 1024}; }

  [[nodiscard]] stack_bounds bounds() const { return {static_cast<char*>(stack_.sp) - stack_.size, stack_.size}; }

  boost::context::stack_context stack_;
  boost::context::fiber self_;
  boost::context::fiber caller_;
  stack_bounds caller_stack_;
  job job_ = nullptr;
  void* argument_ = nullptr;
};

/// Making a stack takes system calls, so each host thread keeps its idle fibers.
class fiber_pool {
 public:
  std::unique_ptr<fiber> take() {
    if (idle_.empty()) return std::make_unique<fiber>();
    std::unique_ptr<fiber> taken = std::move(idle_.back());
    idle_.pop_back();
    return taken;
  }

  void give_back(std::unique_ptr<fiber> idle) { idle_.push_back(std::move(idle)); }

 private:
  std::vector<std::unique_ptr<fiber>> idle_;
};

inline thread_local fiber_pool fibers;

}  // namespace gpukit::detail::simulator
