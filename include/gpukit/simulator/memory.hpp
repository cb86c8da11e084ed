// Simulated device memory: host memory that starts poisoned and is counted against the device's size.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

namespace gpukit::detail::simulator {

inline constexpr int device_count = 3;
inline constexpr std::size_t device_memory_bytes = std::size_t{8} << 30;

/// All ones are a NaN in every floating-point type, so a read of unwritten memory shows in the result.
inline constexpr int poison_byte = 0xff;

struct free_memory {
  void operator()(void* memory) const { std::free(memory); }
};
using poisoned_memory = std::unique_ptr<void, free_memory>;

/// Exactly `bytes` long, so that AddressSanitizer sees the first byte past the end. Null if there is no room.
inline poisoned_memory allocate_poisoned(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0 || memory == nullptr) return nullptr;
  return poisoned_memory(std::memset(memory, poison_byte, bytes));
}

class device_heap {
 public:
  /// Never destroyed: buffers with static storage are freed after every other static.
  static device_heap& instance() {
    static auto* const heap = new device_heap;
    return *heap;
  }

  /// Null if the device has no room.
  void* allocate(int device, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > device_memory_bytes - used_.at(device)) return nullptr;
    poisoned_memory memory = allocate_poisoned(bytes, 256);
    void* const address = memory.get();
    if (address == nullptr) return nullptr;
    allocations_.emplace(address, allocation{std::move(memory), device, bytes});
    used_.at(device) += bytes;
    return address;
  }

  /// False if `address` is not a live allocation.
  bool deallocate(void* address) {
    const std::scoped_lock lock(mutex_);
    const auto found = allocations_.find(address);
    if (found == allocations_.end()) return false;
    used_.at(found->second.device) -= found->second.bytes;
    allocations_.erase(found);
    return true;
  }

  std::size_t free_bytes(int device) {
    const std::scoped_lock lock(mutex_);
    return device_memory_bytes - used_.at(device);
  }

 private:
  struct allocation {
    poisoned_memory memory;
    int device;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::map<void*, allocation> allocations_;
  std::array<std::size_t, device_count> used_{};
};

}  // namespace gpukit::detail::simulator
