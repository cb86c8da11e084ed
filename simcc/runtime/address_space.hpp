// The memory that kernels can address, and which of its bytes have been written. Allocations lie far apart and no
// address is given out twice, so a stray access or one after a free lands where nothing else is.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <gpukit/simulator/observer.hpp>
#include <map>
#include <memory>
#include <string>

// The linker's names for the ends of the program's writable variables.
extern "C" unsigned char data_start[], end[];

namespace gpukit::simcc {

using detail::simulator::page_bytes;

enum class memory_kind : std::uint8_t { device, hosts_too, variables, freed, nothing, dynamic_shared, static_shared };

class region {
 public:
  region(memory_kind kind, unsigned char* start, std::size_t bytes, std::size_t guard_bytes)
      : kind(kind),
        start(start),
        bytes(bytes),
        guard_bytes(guard_bytes),
        written_(static_cast<std::uint8_t*>(std::calloc(bytes / 8 + 1, 1)), std::free) {}

  [[nodiscard]] bool is_shared() const { return kind >= memory_kind::dynamic_shared; }

  [[nodiscard]] bool holds(const unsigned char* first, std::size_t count) const {
    return kind != memory_kind::freed && first >= start && first + count <= start + bytes;
  }

  /// New memory holds a signature, which is a NaN in each floating-point type. It shows what the host has not written
  /// in ways that the compiler does not see, and it goes along with a copy.
  void sign() {
    for (std::size_t offset = 0; offset < bytes; offset += sizeof signature) {
      __builtin_memcpy(start + offset, &signature, sizeof signature);
    }
  }

  void mark(const unsigned char* first, std::size_t count, bool is_written) {
    for (std::size_t offset = first - start, last = offset + count; offset < last;) {
      const std::size_t here = std::min(8 - offset % 8, last - offset);
      std::uint8_t& group = written_.get()[offset / 8];
      group = is_written ? group | bits(offset, here) : group & ~bits(offset, here);
      offset += here;
    }
  }

  /// For bytes of one aligned group of eight.
  [[nodiscard]] bool is_written(const unsigned char* first, std::size_t count) const {
    const std::size_t offset = first - start;
    if (std::memcmp(start + offset / 8 * 8, &signature, sizeof signature) == 0) return false;
    return kind == memory_kind::variables || kind == memory_kind::hosts_too ||
           (bits(offset, count) & ~written_.get()[offset / 8]) == 0;
  }

  void forget_writes() { std::fill_n(written_.get(), bytes / 8 + 1, 0); }

  void release() {
    madvise(start, bytes, MADV_DONTNEED);
    written_.reset();
    kind = memory_kind::freed;
  }

  [[nodiscard]] std::string describe(const unsigned char* first) const {
    if (kind == memory_kind::variables) return "in a __device__, __constant__ or __managed__ variable";
    if (kind == memory_kind::nothing) return "far from any memory, as after an unsigned index has gone below 0";
    const char* const name = kind == memory_kind::dynamic_shared  ? "the launch's dynamic shared memory, which has "
                             : kind == memory_kind::static_shared ? "a __shared__ variable of "
                             : kind == memory_kind::freed         ? "a freed allocation of "
                                                                  : "an allocation of ";
    return "at byte " + std::to_string(first - start) + " of " + name + std::to_string(bytes) + " bytes";
  }

  memory_kind kind;
  unsigned char* start;
  std::size_t bytes;
  /// No other memory is this near before it, or this near after the page in which it ends.
  std::size_t guard_bytes;

 private:
  static constexpr std::uint64_t signature = 0x7ff9'7fd3'7fe5'7fb7;

  static unsigned bits(std::size_t offset, std::size_t count) { return ((1U << count) - 1) << offset % 8; }

  std::unique_ptr<std::uint8_t, void (*)(void*)> written_;
};

constexpr std::size_t whole_pages(std::size_t bytes) { return (bytes + page_bytes - 1) / page_bytes * page_bytes; }

/// Regions by address, with their guards.
class region_map {
 public:
  region& add(region added) {
    unsigned char* const first = added.start - added.guard_bytes;
    return regions_.insert_or_assign(first, std::move(added)).first->second;
  }

  region* find(const unsigned char* address) {
    auto found = regions_.upper_bound(address);
    if (found == regions_.begin()) return nullptr;
    region& before = (--found)->second;
    return address < before.start + whole_pages(before.bytes) + before.guard_bytes ? &before : nullptr;
  }

 private:
  std::map<const unsigned char*, region> regions_;
};

class address_space {
 public:
  /// The host must not touch the first half, which is the device's own.
  static constexpr std::size_t half_bytes = std::size_t{1} << 41;
  static constexpr std::size_t dynamic_guard_bytes = std::size_t{1} << 20;

  address_space() {
    unsigned char* const first = data_start - reinterpret_cast<std::uintptr_t>(data_start) % page_bytes;
    regions_.add({memory_kind::variables, first, whole_pages(end - first), 0});
  }

  [[nodiscard]] bool is_reserved() const { return start_ != MAP_FAILED; }

  [[nodiscard]] unsigned char* dynamic_shared(int rank) const {
    return start_ + half_bytes + (3 * rank + 1) * dynamic_guard_bytes;
  }

  /// Null if there is no room.
  void* allocate(std::size_t bytes, bool is_hosts_too) {
    std::size_t& used = is_hosts_too ? used_by_host_ : used_by_device_;
    const std::size_t guard = std::clamp(whole_pages(bytes), std::size_t{1} << 20, std::size_t{1} << 26);
    if (bytes > half_bytes / 16 || used + whole_pages(bytes) + 2 * guard > half_bytes) return nullptr;
    unsigned char* const first = start_ + (is_hosts_too ? half_bytes : 0) + used + guard;
    used += whole_pages(bytes) + 2 * guard;
    regions_.add({is_hosts_too ? memory_kind::hosts_too : memory_kind::device, first, bytes, guard}).sign();
    return first;
  }

  void deallocate(const void* memory) {
    region* const found = find(static_cast<const unsigned char*>(memory));
    if (found != nullptr && found->start == memory && found->kind != memory_kind::variables) found->release();
  }

  [[nodiscard]] std::size_t offset_of(const volatile void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start_);
  }
  [[nodiscard]] bool is_devices(const volatile void* address) const { return offset_of(address) < half_bytes; }
  [[nodiscard]] bool has(const volatile void* address) const { return offset_of(address) < 2 * half_bytes; }

  /// What a kernel gets from malloc or new lies in the host's heap, and is not checked.
  void note_kernels_allocation(const unsigned char* first, std::size_t bytes) {
    kernels_allocations_[first + bytes] = first;
  }
  [[nodiscard]] bool is_kernels_allocation(const unsigned char* address) const {
    const auto after = kernels_allocations_.upper_bound(address);
    return after != kernels_allocations_.end() && after->second <= address;
  }

  region* find(const unsigned char* address) {
    region* const found = regions_.find(address);
    return found == nullptr && has(address) ? &nothing_ : found;
  }

 private:
  unsigned char* start_ = static_cast<unsigned char*>(
      mmap(nullptr, 2 * half_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::size_t used_by_device_ = 0;
  std::size_t used_by_host_ = 64 * dynamic_guard_bytes;
  region_map regions_;
  std::map<const unsigned char*, const unsigned char*> kernels_allocations_;  // their starts by their ends
  region nothing_{memory_kind::nothing, nullptr, 0, 0};
};

}  // namespace gpukit::simcc
