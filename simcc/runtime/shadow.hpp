// The accesses that a grid has made to each location, as far as a later one can race with them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <gpukit/simulator/observer.hpp>
#include <unordered_map>
#include <vector>

#include "address_space.hpp"
#include "call_sites.hpp"

namespace gpukit::simcc {

enum class access_kind : std::uint8_t { read, write, atomic_read, atomic_write };

constexpr bool is_write(access_kind kind) { return kind == access_kind::write || kind == access_kind::atomic_write; }
constexpr bool is_atomic(access_kind kind) { return kind >= access_kind::atomic_read; }

struct access {
  std::uint32_t thread;
  /// 0 stands for no access.
  std::uint32_t time;
  call_site site;
};

/// A cell is as wide as the narrowest access to its page. It keeps the last write, and two accesses of each other kind,
/// since those do not race among themselves.
class page_shadow {
 public:
  static constexpr int kinds = 4;
  static constexpr int kept(access_kind kind) { return kind == access_kind::write ? 1 : 2; }

  explicit page_shadow(region& owner) : owner(owner) {}

  [[nodiscard]] std::size_t cell_bytes() const { return std::size_t{1} << shift_; }

  /// Makes the cells narrow enough for such an access.
  void fit(std::size_t offset, std::size_t bytes) {
    const int shift = __builtin_ctzll(offset | bytes);
    if (shift >= shift_) return;
    for (std::vector<access>& plane : planes_) {
      if (plane.empty()) continue;
      std::vector<access> finer(page_bytes >> shift);
      for (std::size_t cell = 0; cell < finer.size(); ++cell) finer[cell] = plane[cell >> (shift_ - shift)];
      plane.swap(finer);
    }
    shift_ = shift;
  }

  /// Null if the page has had no such access.
  [[nodiscard]] const access* find(access_kind kind, int slot, std::size_t offset) const {
    const std::vector<access>& plane = planes_[2 * static_cast<int>(kind) + slot];
    return plane.empty() || plane[offset >> shift_].time == 0 ? nullptr : &plane[offset >> shift_];
  }

  void keep(access_kind kind, int slot, std::size_t offset, access made) {
    std::vector<access>& plane = planes_[2 * static_cast<int>(kind) + slot];
    if (plane.empty()) plane.resize(page_bytes >> shift_);
    plane[offset >> shift_] = made;
  }

  void clear() {
    for (std::vector<access>& plane : planes_) plane.clear();
  }

  region& owner;

 private:
  int shift_ = 4;
  std::array<std::vector<access>, 2 * kinds> planes_;
};

class grid_shadow {
 public:
  grid_shadow(address_space& space, const detail::simulator::observed_grid& grid)
      : space_(space), statics_(grid.cluster_size) {
    for (int rank = 0; rank < grid.cluster_size; ++rank) {
      shared_.push_back(&dynamic_.add({memory_kind::dynamic_shared, space.dynamic_shared(rank),
                                       grid.shared.front().bytes, address_space::dynamic_guard_bytes}));
      std::for_each(grid.shared.begin() + 1, grid.shared.end(), [&](detail::simulator::memory_span guarded) {
        shared_.push_back(&statics_[rank].add({memory_kind::static_shared, guarded.start + page_bytes,
                                               guarded.bytes - detail::simulator::shared_guard_bytes, page_bytes}));
      });
    }
  }

  void start_cluster() {
    for (region* each : shared_) each->forget_writes();
    for (page_shadow* each : shared_pages_) each->clear();
  }

  /// Null for memory that is no kernel's business. Each block of a cluster has its own variables, at the same
  /// addresses.
  page_shadow* find(const unsigned char* address, int rank) {
    const std::uintptr_t number = reinterpret_cast<std::uintptr_t>(address) / page_bytes;
    const std::uintptr_t key = number * most_ranks + rank;
    recent_page& recent = recent_[(key * 0x9e3779b97f4a7c15) >> (64 - recent_bits)];
    if (recent.key != key) recent = {key, look_up(address, number * most_ranks, rank)};
    return recent.page;
  }

 private:
  static constexpr int most_ranks = 8;
  static constexpr int recent_bits = 10;

  struct recent_page {
    std::uintptr_t key = 0;
    page_shadow* page = nullptr;
  };

  [[gnu::noinline]] page_shadow* look_up(const unsigned char* address, std::uintptr_t key, int rank) {
    region* owner = statics_[rank].find(address);
    if (owner != nullptr) key += rank;
    if (owner == nullptr) owner = dynamic_.find(address);
    if (owner == nullptr) owner = space_.find(address);
    if (owner == nullptr) return nullptr;
    const auto [entry, is_new] = pages_.try_emplace(key, *owner);
    if (is_new && owner->is_shared()) shared_pages_.push_back(&entry->second);
    return &entry->second;
  }

  address_space& space_;
  std::vector<region_map> statics_;
  region_map dynamic_;
  std::vector<region*> shared_;
  std::unordered_map<std::uintptr_t, page_shadow> pages_;
  std::vector<page_shadow*> shared_pages_;
  std::array<recent_page, 1 << recent_bits> recent_{};
};

}  // namespace gpukit::simcc
