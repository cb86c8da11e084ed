// Checks each access of one grid: against the bounds of its memory, against what has been written, and for races.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <gpukit/simulator/observer.hpp>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "findings.hpp"
#include "host_pointers.hpp"
#include "ordering.hpp"
#include "shadow.hpp"
#include "spin_watch.hpp"

namespace gpukit::simcc {

/// What the instrumentation reports. An update is an atomic that reads and writes. So is an exchange, but it may be a
/// location's first write. What is read whole may be a struct, with padding.
enum class operation : std::uint8_t {
  read,
  read_whole,
  write,
  volatile_read,
  volatile_write,
  atomic_load,
  atomic_store,
  update,
  exchange
};

class grid_checker {
 public:
  grid_checker(address_space& space, call_sites& sites, const simulator::observed_grid& grid)
      : grid_(grid), sites_(sites), shadow_(space, grid), host_pointers_(space) {
    host_pointers_.look_into(grid.arguments.start, grid.arguments.bytes);
    order.start_grid(grid.cluster_size);
  }

  void start_cluster(std::int64_t number) {
    if (unwritten_ && unwritten_->memory->is_shared()) report_unwritten();
    shadow_.start_cluster();
    order.start_cluster(number);
  }

  void enter_thread(int rank, int thread, const void* stack_top) {
    rank_ = rank;
    stack_top_ = stack_top;
    recent_reads_ = {};
    spinning_.start_turn();
    order.enter(rank, thread);
  }

  /// A plain read that prepares such an atomic, as before a loop of atomicCAS, may race with other atomics.
  void excuse_reads_of(const void* address) {
    for (const auto& [read, site] : recent_reads_) {
      if (read == address) excused_reads_.insert(site);
    }
  }

  void forget_writes(const unsigned char* first, std::size_t bytes) {
    if (page_shadow* const page = shadow_.find(first, rank_)) page->owner.mark(first, bytes, false);
  }

  /// For an address that `find` does not know.
  void check_elsewhere(const unsigned char* address, const void* frame) {
    if (!host_pointers_.has(address)) return;
    const call_site site = sites_.note({frame, stack_top_});
    if (is_on_stack(address, frame) || grid_.is_mapped(address) || !sites_.is_users(site))
      return host_pointers_.drop(address);
    fail("access to host memory", "access", site,
         "The pointer came in a struct or a table, and is not to device memory.");
  }

  /// Null for the thread's own stack, and for the simulator's memory.
  page_shadow* find(const unsigned char* address, const void* frame) {
    return is_on_stack(address, frame) ? nullptr : shadow_.find(address, rank_);
  }

  /// `page` is that of the first byte. Returns whether the thread seems to be waiting for another.
  bool check(page_shadow* page, unsigned char* address, std::size_t bytes, operation what, const void* frame) {
    region& memory = page->owner;
    const access_kind kind = kind_of(what, memory);
    const std::uint32_t time = is_atomic(kind) && order.fenced_time() > 0 ? order.fenced_time() : order.time();
    const event now{{order.thread(), time, sites_.note({frame, stack_top_})}, kind};
    if (!memory.holds(address, bytes)) {
      fail("access out of bounds", text_of(name_of(now.kind), " of ", bytes, " bytes"), now.made.site,
           text_of("It lies ", memory.describe(address), "."));
    }
    if (is_write(now.kind)) settle_writes();
    const bool reads = !is_write(now.kind) || what == operation::update;
    if ((reads || what == operation::exchange) && is_atomic(now.kind)) order.read_atomically(address);

    for (std::size_t done = 0; done < bytes;) {
      const std::size_t offset = reinterpret_cast<std::uintptr_t>(address + done) % page_bytes;
      const std::size_t count = std::min(bytes - done, page_bytes - offset);
      check_for_races(done == 0 ? *page : *shadow_.find(address + done, rank_), address + done, offset, count, now);
      done += count;
    }

    if (reads && grid_.is_users_kernel) check_if_written(memory, address, bytes, what, now);
    if (is_write(now.kind)) memory.mark(address, bytes, true);
    if (now.kind == access_kind::atomic_write) order.write_atomically(address, !memory.is_shared());
    if (now.kind == access_kind::write) order.fenced_time() = 0;
    if (now.kind == access_kind::read) {
      recent_reads_[reads_++ % recent_reads_.size()] = {address, now.made.site};
      if (bytes == sizeof(void*) && !memory.is_shared() && grid_.is_users_kernel)
        host_pointers_.look_into(address, bytes);
    }
    const spin spins = spinning_.note(address, bytes, now.kind);
    if (spins == spin::for_ever) {
      fail("endless wait", name_of(now.kind), now.made.site,
           "The value does not change. Blocks run one at a time here, so a grid-wide sync is not supported.");
    }
    return spins == spin::for_now;
  }

  /// Two threads may store the same value. A store is announced before it is made, so its value is known only now.
  void settle_writes() {
    for (const overwrite& each : overwrites_) {
      if (std::memcmp(each.conflict.address, each.before.data(), each.bytes) != 0) report(each.conflict);
    }
    overwrites_.clear();
  }

  void end() {
    for (const auto& [site, found] : reads_beside_atomics_) {
      if (excused_reads_.count(site) == 0) report(found);
    }
    if (unwritten_) report_unwritten();
  }

  /// A mistake of the running thread. What it has read from unwritten memory may be the cause, so that comes first.
  [[noreturn]] void fail(const char* mistake, const std::string& what, std::optional<call_site> site,
                         const std::string& explanation) {
    if (unwritten_) report_unwritten();
    const std::string where = site ? sites_.line_of(*site) : call_sites::current_line();
    end_program(text_of(mistake, in_kernel(), line_about(where, what, order.thread()), "\n  ", explanation));
  }

  ordering order;

 private:
  struct overwrite {
    race conflict;
    std::size_t bytes;
    std::array<unsigned char, 16> before;
  };

  struct unwritten_read {
    const region* memory;
    const unsigned char* address;
    event read;
    std::int64_t accesses_since = 0;
  };

  [[nodiscard]] bool is_on_stack(const void* address, const void* frame) const {
    return address >= frame && address < stack_top_;
  }

  /// CUDA counts volatile accesses as atomic. But in shared memory they mostly stand for a missing barrier, so there a
  /// write counts only if it follows a fence, as that of a flag does.
  [[nodiscard]] access_kind kind_of(operation what, const region& memory) {
    switch (what) {
      case operation::read:
      case operation::read_whole: return access_kind::read;
      case operation::write: return access_kind::write;
      case operation::volatile_read:
      case operation::atomic_load: return access_kind::atomic_read;
      case operation::volatile_write:
        return memory.is_shared() && order.fenced_time() == 0 ? access_kind::write : access_kind::atomic_write;
      default: return access_kind::atomic_write;
    }
  }

  void check_for_races(page_shadow& page, unsigned char* address, std::size_t offset, std::size_t bytes,
                       const event& now) {
    page.fit(offset, bytes);
    for (std::size_t byte = 0; byte < bytes; byte += page.cell_bytes()) {
      const auto compare = [&](access_kind kind) {
        for (int slot = 0; slot < page_shadow::kept(kind); ++slot) {
          const access* const earlier = page.find(kind, slot, offset + byte);
          if (earlier == nullptr || order.follows(earlier->thread, earlier->time, is_write(kind))) continue;
          conflict({&page.owner, address + byte, {*earlier, kind}, now}, page.cell_bytes());
        }
      };
      compare(access_kind::write);
      if (is_write(now.kind)) compare(access_kind::read);
      if (!is_atomic(now.kind)) compare(access_kind::atomic_write);
      if (now.kind == access_kind::write) compare(access_kind::atomic_read);
      keep(page, offset + byte, now);
    }
  }

  /// Beside the latest access stays the farthest that is not ordered before it. Barriers of warps and blocks nest, so
  /// whatever races with one that is dropped also races with one of these two.
  void keep(page_shadow& page, std::size_t offset, const event& now) const {
    const access* const latest = page.find(now.kind, 0, offset);
    if (now.kind != access_kind::write && latest != nullptr &&
        !order.follows(latest->thread, latest->time, is_write(now.kind))) {
      const access* const other = page.find(now.kind, 1, offset);
      if (other == nullptr || order.distance_to(other->thread) <= order.distance_to(latest->thread) ||
          order.follows(other->thread, other->time, is_write(now.kind))) {
        page.keep(now.kind, 1, offset, *latest);
      }
    }
    page.keep(now.kind, 0, offset, now.made);
  }

  [[gnu::noinline]] void conflict(const race& found, std::size_t bytes) {
    const auto [earlier, later] = std::pair(found.earlier.kind, found.later.kind);
    if (earlier == access_kind::write && later == access_kind::write) {
      std::memcpy(overwrites_.emplace_back(overwrite{found, bytes, {}}).before.data(), found.address, bytes);
    } else if (earlier == access_kind::read && is_atomic(later)) {
      reads_beside_atomics_.try_emplace(found.earlier.made.site, found);
    } else if (later == access_kind::read && is_atomic(earlier)) {
      reads_beside_atomics_.try_emplace(found.later.made.site, found);
    } else {
      report(found);
    }
  }

  /// The write may be yet to come, and then this is a race. So the thread goes on for a while, with zeros. A struct
  /// may have padding, but not in its first byte.
  void check_if_written(region& memory, unsigned char* address, std::size_t bytes, operation what, const event& now) {
    constexpr std::int64_t patience = 50'000'000;
    if (unwritten_ && ++unwritten_->accesses_since > patience) report_unwritten();
    const bool is_number = what != operation::read_whole && reinterpret_cast<std::uintptr_t>(address) % 8 + bytes <= 8;
    if (memory.is_written(address, is_number ? bytes : 1)) return;
    if (!unwritten_) unwritten_ = {&memory, address, now};
    std::memset(address, 0, bytes);
  }

  [[nodiscard]] std::string in_kernel() const {
    const std::string name = grid_.name();
    return " in kernel " + (name.size() <= 100 ? name : name.substr(0, name.find_first_of("<(")) + "...");
  }

  [[noreturn]] void report(const race& found) const {
    end_program(text_of("race on ", name_of(*found.memory), in_kernel(), found.describe(sites_)));
  }

  [[noreturn]] void report_unwritten() const {
    const auto [made, kind] = unwritten_->read;
    const auto beside = reads_beside_atomics_.find(made.site);
    if (beside != reads_beside_atomics_.end()) report(beside->second);
    end_program(text_of("read of ", name_of(*unwritten_->memory), " that nothing wrote", in_kernel(),
                        line_about(sites_.line_of(made.site), name_of(kind), made.thread), "\n  It lies ",
                        unwritten_->memory->describe(unwritten_->address), "."));
  }

  simulator::observed_grid grid_;
  call_sites& sites_;
  grid_shadow shadow_;
  host_pointers host_pointers_;
  int rank_ = 0;
  const void* stack_top_ = nullptr;
  std::vector<overwrite> overwrites_;
  std::optional<unwritten_read> unwritten_;
  spin_watch spinning_;
  // Whether a read is excused shows only afterwards, so its races with atomics wait for the end of the grid.
  std::map<call_site, race> reads_beside_atomics_;
  std::unordered_set<call_site> excused_reads_;
  std::array<std::pair<const void*, call_site>, 4> recent_reads_{};
  std::size_t reads_ = 0;
};

}  // namespace gpukit::simcc
