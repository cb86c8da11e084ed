// The simulator's observer. It lets one host thread at a time run a grid, and hands that grid's accesses on.
#pragma once

#include <cstdint>
#include <gpukit/simulator/observer.hpp>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "grid_checker.hpp"

namespace gpukit::simcc {

/// Whose code a host thread is running. The checker shares instrumented templates with the program, so it must not
/// watch itself.
enum class actor : std::uint8_t { host, kernel, tool };

inline thread_local actor current_actor = actor::host;
inline thread_local bool is_transfer_allowed = false;

class as_tool {
 public:
  as_tool() : before_(std::exchange(current_actor, actor::tool)) {}
  as_tool(const as_tool&) = delete;
  as_tool& operator=(const as_tool&) = delete;
  ~as_tool() { current_actor = before_; }

 private:
  actor before_;
};

class checker final : public simulator::observer {
 public:
  checker() {
    if (!space_.is_reserved()) end_program("the checks need 4 TiB of address space, which `ulimit -v` may be denying");
  }

  [[gnu::always_inline]] void on_access(const volatile void* pointer, std::size_t bytes, operation what,
                                        const void* frame) {
    auto* const address = static_cast<unsigned char*>(const_cast<void*>(pointer));
    if (current_actor == actor::kernel) {
      current_actor = actor::tool;
      page_shadow* const page = grid_->find(address, frame);
      if (page == nullptr) grid_->check_elsewhere(address, frame);
      while (page != nullptr && grid_->check(page, address, bytes, what, frame)) {
        yield_();
        current_actor = actor::tool;
      }
      current_actor = actor::kernel;
    } else if (current_actor == actor::host && space_.is_devices(address)) {
      refuse_host_access();
    }
  }

  /// A memcpy, or without `from` a memset.
  void on_transfer(const void* to, const void* from, std::size_t bytes, const void* frame) {
    if (bytes == 0 || (current_actor == actor::host && std::exchange(is_transfer_allowed, false))) return;
    if (from != nullptr) on_access(from, bytes, operation::read_whole, frame);
    on_access(to, bytes, operation::write, frame);
  }

  void on_allocation(const void* memory, std::size_t bytes) {
    const as_tool scope;
    space_.note_kernels_allocation(static_cast<const unsigned char*>(memory), bytes);
  }

  /// For a mistake of the running thread that is no access of the instrumentation's.
  template <class... Parts>
  [[noreturn]] void blame_thread(const char* mistake, const char* what, const Parts&... explanation) {
    current_actor = actor::tool;
    grid_->fail(mistake, what, std::nullopt, text_of(explanation...));
  }

  void* allocate(std::size_t bytes, bool is_hosts_too) override {
    const as_tool scope;
    const std::scoped_lock lock(mutex_);
    return space_.allocate(bytes, is_hosts_too);
  }

  void deallocate(void* memory) override {
    const as_tool scope;
    const std::scoped_lock lock(mutex_);
    space_.deallocate(memory);
  }

  [[nodiscard]] bool watches(const volatile void* address) const override { return space_.has(address); }

  void allow_transfer(const void* to, const void* from, std::size_t bytes) override {
    const as_tool scope;
    const std::scoped_lock lock(mutex_);
    check_transfer(static_cast<const unsigned char*>(from), bytes, access_kind::read);
    check_transfer(static_cast<const unsigned char*>(to), bytes, access_kind::write);
    is_transfer_allowed = true;
  }

  unsigned char* dynamic_shared(int rank) override { return space_.dynamic_shared(rank); }

  void start_grid(const simulator::observed_grid& grid) override {
    current_actor = actor::tool;
    mutex_.lock();
    grid_.emplace(space_, sites_, grid);
    yield_ = grid.yield;
  }

  void end_grid() override {
    grid_->end();
    grid_.reset();
    mutex_.unlock();
    current_actor = actor::host;
  }

  void start_cluster(std::int64_t number) override { grid_->start_cluster(number); }

  void enter_thread(int rank, int thread, const void* stack_top) override {
    grid_->enter_thread(rank, thread, stack_top);
    current_actor = actor::kernel;
  }

  bool watch_accesses(bool watches) override {
    const bool watched = std::exchange(current_actor, actor::tool) == actor::kernel;
    grid_->settle_writes();
    if (watches) current_actor = actor::kernel;
    return watched;
  }

  void synchronize_block() override {
    const as_tool scope;
    grid_->order.synchronize_block();
  }

  void synchronize_lanes(simulator::lane_mask lanes, simulator::warp_ordering ordering) override {
    const as_tool scope;
    grid_->order.synchronize_lanes(lanes, ordering == simulator::warp_ordering::reads_and_writes);
  }

  void release(const void* key) override {
    const as_tool scope;
    grid_->order.release(key);
  }

  void acquire(const void* key) override {
    const as_tool scope;
    grid_->order.acquire(key);
  }

  void fence(simulator::fence_scope scope) override {
    if (current_actor != actor::kernel) return;
    const as_tool fencing;
    grid_->order.fence(scope);
  }

  void start_conditional_atomic(const void* address) override {
    const as_tool scope;
    grid_->excuse_reads_of(address);
  }

  void forget_writes(const void* first, std::size_t bytes) override {
    const as_tool scope;
    grid_->forget_writes(static_cast<const unsigned char*>(first), bytes);
  }

  std::string locate(simulator::stack_place place) override {
    const as_tool scope;
    return sites_.line_of(sites_.note(place));
  }

 private:
  void check_transfer(const unsigned char* first, std::size_t bytes, access_kind kind) {
    if (!space_.has(first)) return;
    region& memory = *space_.find(first);
    if (!memory.holds(first, bytes)) {
      end_program(text_of("copy out of bounds\n  ", call_sites::current_line(), ": ", name_of(kind), " of ", bytes,
                          " bytes by the host\n  It starts ", memory.describe(first), "."));
    }
    if (kind == access_kind::write) memory.mark(first, bytes, true);
  }

  [[noreturn, gnu::noinline]] static void refuse_host_access() {
    const as_tool scope;
    end_program(text_of("the host touches device memory\n  ", call_sites::current_line(),
                        ": copy it with cudaMemcpy, or allocate it with cudaMallocManaged"));
  }

  std::mutex mutex_;
  address_space space_;
  call_sites sites_;
  std::optional<grid_checker> grid_;
  void (*yield_)() = nullptr;
};

}  // namespace gpukit::simcc
