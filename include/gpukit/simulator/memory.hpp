// Simulated device memory: host memory that starts poisoned and is counted against the device's size.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <gpukit/compat/visibility.hpp>
#include <gpukit/simulator/observer.hpp>
#include <gpukit/simulator/poison.hpp>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace gpukit::detail::simulator {

inline constexpr int device_count = 3;
inline constexpr std::size_t device_memory_bytes = std::size_t{8} << 30;

struct free_memory {
  void operator()(void* memory) const { std::free(memory); }
};
using poisoned_memory = std::unique_ptr<void, free_memory>;

/// Exactly `bytes` long, so that AddressSanitizer sees the first byte past the end. Null if there is no room.
inline poisoned_memory allocate_poisoned(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0 || memory == nullptr) return nullptr;
  poison(memory, bytes);
  return poisoned_memory(memory);
}

/// Stands for a device where memory is the host's, mapped for all devices.
inline constexpr int mapped_host = device_count;

class device_heap {
 public:
  /// Never destroyed: buffers with static storage are freed after every other static.
  GPUKIT_PROCESS_WIDE static device_heap& instance() {
    static auto* const heap = new device_heap;
    return *heap;
  }

  /// Null if the device has no room.
  void* allocate(int device, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (device != mapped_host && bytes > room_on(device)) return nullptr;
    poisoned_memory memory = the_observer != nullptr ? nullptr : allocate_poisoned(bytes, 256);
    void* const address = the_observer != nullptr ? the_observer->allocate(bytes, device == mapped_host) : memory.get();
    if (address == nullptr) return nullptr;
    allocations_.emplace(number_of(address), allocation{std::move(memory), device, bytes});
    used_.at(device) += bytes;
    return address;
  }

  /// Lets all devices address memory that belongs to the program, until it is deallocated.
  void map(const void* address, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (allocations_.emplace(number_of(address), allocation{nullptr, mapped_host, bytes}).second) {
      used_.at(mapped_host) += bytes;
    }
  }

  /// False if `address` is not a live allocation.
  bool deallocate(void* address) {
    const std::scoped_lock lock(mutex_);
    const auto found = allocations_.find(number_of(address));
    if (found == allocations_.end()) return false;
    used_.at(found->second.device) -= found->second.bytes;
    allocations_.erase(found);
    observe<&observer::deallocate>(address);
    return true;
  }

  std::size_t free_bytes(int device) {
    const std::scoped_lock lock(mutex_);
    return room_on(device);
  }

  /// Makes every device smaller, which is a cheap way to fill one.
  void set_capacity(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    capacity_ = bytes;
  }

  /// The device with a live allocation that holds `address` or ends at it.
  std::optional<int> owner_of(const volatile void* address) {
    const std::scoped_lock lock(mutex_);
    const auto after = allocations_.upper_bound(number_of(address));
    if (after == allocations_.begin()) return std::nullopt;
    const auto& [start, found] = *std::prev(after);
    return number_of(address) - start <= found.bytes ? std::optional(found.device) : std::nullopt;
  }

  void enable_peer_access(int device, int peer) {
    const std::scoped_lock lock(mutex_);
    has_peer_.at(device).at(peer) = true;
  }

  bool can_address(int device, int owner) {
    const std::scoped_lock lock(mutex_);
    return owner == device || owner == mapped_host || has_peer_.at(device).at(owner);
  }

 private:
  struct allocation {
    poisoned_memory memory;
    int device;
    std::size_t bytes;
  };

  static std::uintptr_t number_of(const volatile void* address) { return reinterpret_cast<std::uintptr_t>(address); }

  [[nodiscard]] std::size_t room_on(int device) const { return capacity_ - std::min(used_.at(device), capacity_); }

  std::mutex mutex_;
  std::size_t capacity_ = device_memory_bytes;
  std::map<std::uintptr_t, allocation> allocations_;
  std::array<std::size_t, device_count + 1> used_{};
  std::array<std::array<bool, device_count>, device_count> has_peer_{};
};

}  // namespace gpukit::detail::simulator
