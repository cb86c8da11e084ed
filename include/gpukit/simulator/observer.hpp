// What the simulator tells simcc's checker. A program that was built in another way has no observer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <gpukit/compat/visibility.hpp>
#include <gpukit/simulator/coordinates.hpp>
#include <string>
#include <vector>

namespace gpukit::detail::simulator {

using lane_mask = std::uint64_t;

struct memory_span {
  unsigned char* start;
  std::size_t bytes;
};

/// simcc puts each `__shared__` variable a page into an aligned array that is three pages longer than the variable.
inline constexpr std::size_t page_bytes = 4096;
inline constexpr std::size_t shared_guard_bytes = 3 * page_bytes;

/// Which of the lanes' earlier accesses a warp-wide operation orders before their later ones.
enum class warp_ordering : std::uint8_t { reads, reads_and_writes };

enum class fence_scope : std::uint8_t { block, device };

/// A frame on a thread's stack, and the end of that stack.
struct stack_place {
  const void* frame = nullptr;
  const void* top = nullptr;
};

struct observed_grid {
  std::function<std::string()> name;
  int cluster_size;
  /// gpukit's kernels load padding along with their data, and drop it.
  bool is_users_kernel;
  /// The dynamic part, and then each variable with its guards.
  std::vector<memory_span> shared;
  /// The bytes of the kernel's arguments, if they are known.
  memory_span arguments;
  /// Lets the block's other threads run before the calling one goes on.
  void (*yield)();
  /// Whether the program has let devices address this memory of the host's.
  bool (*is_mapped)(const void* address);
};

/// A barrier's keys for `release` and `acquire`, by the parity of its phase.
using phase_keys = std::array<char, 2>;

class observer {
 public:
  virtual ~observer() = default;

  /// Null if there is no room.
  virtual void* allocate(std::size_t bytes, bool is_hosts_too) = 0;
  virtual void deallocate(void* memory) = 0;
  /// Whether the address lies in an allocation, live or freed, or in the unused space between them.
  [[nodiscard]] virtual bool watches(const volatile void* address) const = 0;
  /// The host is about to copy or set these bytes through the runtime, by one call of the C library.
  virtual void allow_transfer(const void* to, const void* from, std::size_t bytes) = 0;
  /// It has one address in every launch.
  virtual unsigned char* dynamic_shared(int rank) = 0;

  virtual void start_grid(const observed_grid& grid) = 0;
  virtual void end_grid() = 0;
  virtual void start_cluster(std::int64_t number) = 0;
  virtual void enter_thread(int rank, int thread, const void* stack_top) = 0;
  /// Until the opposite call, accesses belong to no thread. Returns whether they did before.
  virtual bool watch_accesses(bool watches) = 0;

  // These speak for the thread that was entered last.

  virtual void synchronize_block() = 0;
  virtual void synchronize_lanes(lane_mask lanes, warp_ordering ordering) = 0;
  /// What comes before a release is ordered before what follows a later acquire of the same key in this cluster.
  virtual void release(const void* key) = 0;
  virtual void acquire(const void* key) = 0;
  virtual void fence(fence_scope scope) = 0;
  /// An atomic follows that has no effect on most values, so the thread may have looked at the location first.
  virtual void start_conditional_atomic(const void* address) = 0;
  virtual void forget_writes(const void* first, std::size_t bytes) = 0;

  /// The user's file and line.
  virtual std::string locate(stack_place place) = 0;
};

GPUKIT_PROCESS_WIDE inline observer* the_observer = nullptr;

/// Calls a member of the observer, if there is one.
template <auto Member, class... Arguments>
void observe(const Arguments&... arguments) {
  if (the_observer != nullptr) (the_observer->*Member)(arguments...);
}

/// While it lives, accesses are the hardware's. Its model has checks of its own.
class unobserved {
 public:
  unobserved() : was_watching_(the_observer != nullptr && the_observer->watch_accesses(false)) {}
  unobserved(const unobserved&) = delete;
  unobserved& operator=(const unobserved&) = delete;
  ~unobserved() { observe<&observer::watch_accesses>(was_watching_); }

 private:
  bool was_watching_;
};

}  // namespace gpukit::detail::simulator
