// wgmma. An instruction poisons its sums when it is issued, and is computed at the wait, once the whole warpgroup has
// issued it. Operands that changed meanwhile spoil the sums that they reach.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <gpukit/simulator/hopper/wgmma_operand.hpp>
#include <gpukit/simulator/hopper/wgmma_registers.hpp>
#include <gpukit/simulator/hopper/wgmma_sums.hpp>
#include <gpukit/simulator/warp.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace gpukit::detail::simulator {

struct wgmma_instruction {
  template <class Input, class BInput = Input>
  static void compute_as(const wgmma_instruction& self, wgmma_sums& sums) {
    std::vector<float> a;
    std::vector<float> b;
    if (self.a) {
      self.a->read<Input>(a);
    } else if constexpr (sizeof(Input) == 2) {
      self.a_registers.read<Input>(a);
    }
    self.b.read<BInput>(b);
    sums.multiply_add<std::is_integral_v<Input>>(a.data(), b.data(), 32 / sizeof(Input), self.keeps);
  }

  /// Empty if A comes from registers.
  std::optional<wgmma_operand> a;
  wgmma_operand b;
  int columns;
  bool keeps;
  void (*compute)(const wgmma_instruction&, wgmma_sums&);
  source_location where;
  wgmma_registers a_registers = {};
};

/// The instructions of one warpgroup, which are numbered in the order in which each of its threads issues them.
class warpgroup : public awaited {
 public:
  static constexpr int size = 128;

  void fence() { self().has_fenced = true; }

  void issue(const wgmma_instruction& instruction, std::uint32_t* registers, const std::uint32_t* a = nullptr) {
    thread_state& thread = self();
    const source_location where = instruction.where;
    accumulator* held = find_held(registers, instruction.columns, where);
    if (held == nullptr && !thread.has_fenced)
      running_block->fail(where, ": wgmma takes registers with no wgmma fence before it");

    const auto place = static_cast<std::size_t>(thread.issued++ - computed_);
    if (place == queue_.size()) enqueue(instruction, held);
    queued& entry = queue_[place];
    const wgmma_instruction& first = entry.instruction;
    const bool is_same = first.a == instruction.a && first.b == instruction.b && first.keeps == instruction.keeps &&
                         first.where.is(where) && (held == nullptr || held->sums == entry.sums);
    if (!is_same) running_block->fail(where, ": wgmma differs from the one that its warpgroup issued at ", first.where);

    if (a != nullptr) entry.instruction.a_registers.take(running_block->thread() % size, a);
    if (held == nullptr) {
      entry.sums->take(running_block->thread() % size, registers);
      held = &thread.held.emplace_back(accumulator{registers, entry.sums, 0, where});
    }
    held->end = thread.issued;
    if (++entry.issuers < size) return;
    ++issued_by_all_;
    running_block->wake(*this);
  }

  void commit() { self().group_ends.push_back(self().issued); }

  void wait(std::size_t pending_groups, source_location where) {
    thread_state& thread = self();
    std::int64_t end = 0;
    for (; thread.group_ends.size() > pending_groups; thread.group_ends.pop_front()) end = thread.group_ends.front();
    running_block->wait_until(*this, where, [&] { return issued_by_all_ >= end; });
    synchronize_warp();  // the instruction is .sync, even with nothing to wait for
    for (; computed_ < end; ++computed_, queue_.pop_front()) {
      const unobserved computing;
      queue_.front().instruction.compute(queue_.front().instruction, *queue_.front().sums);
    }
    for (auto held = thread.held.begin(); held != thread.held.end();) {
      if (held->end > end) {
        ++held;
        continue;
      }
      if (!held->sums->give_back(running_block->thread() % size, held->registers)) {
        running_block->fail(held->where, ": the sums of this wgmma were written before its wait at ", where);
      }
      thread.has_fenced = false;
      held = thread.held.erase(held);
    }
  }

  void require_unread(shared_address first, int bytes, source_location where) {
    for (std::int64_t place = 0; place < self().issued - computed_; ++place) {
      const wgmma_instruction& each = queue_[static_cast<std::size_t>(place)].instruction;
      if (each.b.starts_in(first, bytes) || (each.a && each.a->starts_in(first, bytes))) {
        running_block->fail(where, ": a stage is released before the wait for a product that reads it");
      }
    }
  }

  void after_thread_ends() {
    if (!self().held.empty())
      running_block->report(text_of(self().held.front().where, ": the thread exits with this wgmma in flight"));
  }

  [[nodiscard]] std::string name() const override {
    const queued& entry = queue_[static_cast<std::size_t>(issued_by_all_ - computed_)];
    return text_of("the wgmma at ", entry.instruction.where, ", which only ", entry.issuers, " of a whole warpgroup's ",
                   size, " threads have issued");
  }

 private:
  struct queued {
    wgmma_instruction instruction;
    std::shared_ptr<wgmma_sums> sums;
    int issuers;
  };

  /// Registers that a thread has handed to wgmma, until the instructions before `end` are done.
  struct accumulator {
    std::uint32_t* registers;
    std::shared_ptr<wgmma_sums> sums;
    std::int64_t end;
    source_location where;
  };

  struct thread_state {
    std::int64_t issued = 0;
    std::deque<std::int64_t> group_ends;
    std::vector<accumulator> held;
    bool has_fenced = false;
  };

  thread_state& self() { return threads_[running_block->thread() % size]; }

  /// Instructions may follow one another on the same sums only if they have the same shape.
  accumulator* find_held(std::uint32_t* registers, int columns, source_location where) {
    for (accumulator& held : self().held) {
      const int count = held.sums->registers_per_thread();
      if (held.registers == registers && count == columns / 2) return &held;
      if (held.registers < registers + columns / 2 && registers < held.registers + count) {
        running_block->fail(where, ": wgmma takes registers that one of another shape, at ", held.where, ", still has");
      }
    }
    return nullptr;
  }

  void enqueue(const wgmma_instruction& instruction, const accumulator* held) {
    if (instruction.a) instruction.a->check("wgmma's A tile", instruction.where);
    instruction.b.check("wgmma's B tile", instruction.where);
    queue_.push_back(
        {instruction, held != nullptr ? held->sums : std::make_shared<wgmma_sums>(instruction.columns), 0});
    if (instruction.a) queue_.back().instruction.a->remember();
    queue_.back().instruction.b.remember();
  }

  std::array<thread_state, size> threads_;
  std::deque<queued> queue_;  // from the first that has not been computed
  std::int64_t computed_ = 0;
  std::int64_t issued_by_all_ = 0;
};

class wgmma_unit : public hardware_unit {
 public:
  warpgroup& of_this_thread() { return warpgroups_[number_of_this_group()]; }

  void after_thread_ends() override {
    const auto found = warpgroups_.find(number_of_this_group());
    if (found != warpgroups_.end()) found->second.after_thread_ends();
  }

 private:
  static int number_of_this_group() { return running_cluster->rank() * 8 + running_block->thread() / warpgroup::size; }

  std::map<int, warpgroup> warpgroups_;
};

namespace hopper_instructions {

inline void wgmma_fence(source_location where = source_location::current()) {
  hopper_unit<wgmma_unit>(where).of_this_thread().fence();
}

/// One instruction, with its operands as PTX has them.
template <class Input, bool TransposesA, bool TransposesB, class BInput = Input>
void wgmma_mma_async(int columns, void* sums, std::uint64_t a, std::uint64_t b, bool keeps, source_location where) {
  static_assert(sizeof(Input) == 2 || !(TransposesA || TransposesB), "gpukit: wgmma transposes only 16-bit operands");
  hopper_unit<wgmma_unit>(where).of_this_thread().issue({wgmma_operand{a, wgmma_sums::rows, TransposesA},
                                                         {b, columns, TransposesB},
                                                         columns,
                                                         keeps,
                                                         wgmma_instruction::compute_as<Input, BInput>,
                                                         where},
                                                        static_cast<std::uint32_t*>(sums));
}

/// The same with A in four registers.
template <class Input, bool TransposesB>
void wgmma_mma_async(int columns, void* sums, const std::uint32_t* a, std::uint64_t b, bool keeps,
                     source_location where) {
  static_assert(sizeof(Input) == 2, "gpukit: only a 16-bit A from registers is modelled");
  hopper_unit<wgmma_unit>(where).of_this_thread().issue(
      {std::nullopt, {b, columns, TransposesB}, columns, keeps, wgmma_instruction::compute_as<Input>, where},
      static_cast<std::uint32_t*>(sums), a);
}

inline void wgmma_commit(source_location where = source_location::current()) {
  hopper_unit<wgmma_unit>(where).of_this_thread().commit();
}

template <int Pending>
void wgmma_wait(source_location where = source_location::current()) {
  hopper_unit<wgmma_unit>(where).of_this_thread().wait(Pending, where);
}

/// No instruction, but a check: none of this thread's wgmma that has not ended has an operand there.
inline void require_no_wgmma_reads(shared_address first, int bytes,
                                   source_location where = source_location::current()) {
  hopper_unit<wgmma_unit>(where).of_this_thread().require_unread(first, bytes, where);
}

/// The sums are in memory here, so the compiler reads them anew after the wait.
template <class Sum>
void pin_register(Sum& /*sum*/) {}

}  // namespace hopper_instructions
}  // namespace gpukit::detail::simulator
