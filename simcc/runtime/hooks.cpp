// The functions that the compiler's instrumentation calls. The program is compiled for ThreadSanitizer and for UBSan's
// checks of alignment, bounds and shifts, and linked with this file in place of their libraries. ThreadSanitizer's own
// library tells only 256 threads apart and forgets accesses, so it would miss races in a grid.
#include <csignal>
#include <cstddef>
#include <cstdint>

#include "checker.hpp"

namespace {

using gpukit::simcc::actor;
using gpukit::simcc::current_actor;
using gpukit::simcc::operation;

/// Never destroyed, because a static destructor may launch a kernel.
gpukit::simcc::checker* checker = nullptr;

void on_signal(int number) {
  if (current_actor != actor::kernel) return;
  if (number == SIGFPE)
    checker->blame_thread("division by zero", "integer division", "A GPU gives an undefined result.");
  checker->blame_thread("access out of bounds", "access",
                        "The pointer is null or wild, or the thread has used up its stack of 256 KiB.");
}

/// The handler returns only for the host's own fault, which then strikes again and ends the program as usual.
void catch_faults() {
  constexpr std::size_t stack_bytes = 1 << 18;
  const stack_t stack{new char[stack_bytes], 0, stack_bytes};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE}) sigaction(number, &action, nullptr);
}

struct ubsan_location {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
};

struct ubsan_type {
  std::uint16_t kind;
  std::uint16_t info;
  char name[1];
};

struct ubsan_mistake {
  ubsan_location where;
  const ubsan_type* type;
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses): their spelling
#define GPUKIT_ACCESS(address, bytes, what) \
  checker->on_access(address, bytes, operation::what, __builtin_frame_address(0))

#define GPUKIT_ACCESS_HOOKS(bytes)                                                                  \
  void __tsan_read##bytes(void* address) { GPUKIT_ACCESS(address, bytes, read); }                   \
  void __tsan_write##bytes(void* address) { GPUKIT_ACCESS(address, bytes, write); }                 \
  void __tsan_volatile_read##bytes(void* address) { GPUKIT_ACCESS(address, bytes, volatile_read); } \
  void __tsan_volatile_write##bytes(void* address) { GPUKIT_ACCESS(address, bytes, volatile_write); }

#define GPUKIT_UPDATE_HOOK(bits, name)                                                         \
  auto __tsan_atomic##bits##_##name(std::uint##bits##_t* address, std::uint##bits##_t value) { \
    GPUKIT_ACCESS(address, bits / 8, update);                                                  \
    return __atomic_##name(address, value, __ATOMIC_SEQ_CST);                                  \
  }

#define GPUKIT_EXCHANGE_HOOK(bits, strength)                                                                          \
  bool __tsan_atomic##bits##_compare_exchange_##strength(std::uint##bits##_t* address, std::uint##bits##_t* expected, \
                                                         std::uint##bits##_t value) {                                 \
    GPUKIT_ACCESS(address, bits / 8, update);                                                                         \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);          \
  }

#define GPUKIT_ATOMIC_HOOKS(bits)                                                                \
  auto __tsan_atomic##bits##_load(const std::uint##bits##_t* address) {                          \
    GPUKIT_ACCESS(address, bits / 8, atomic_load);                                               \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                           \
  }                                                                                              \
  void __tsan_atomic##bits##_store(std::uint##bits##_t* address, std::uint##bits##_t value) {    \
    GPUKIT_ACCESS(address, bits / 8, atomic_store);                                              \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                          \
  }                                                                                              \
  auto __tsan_atomic##bits##_exchange(std::uint##bits##_t* address, std::uint##bits##_t value) { \
    GPUKIT_ACCESS(address, bits / 8, exchange);                                                  \
    return __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST);                                \
  }                                                                                              \
  GPUKIT_UPDATE_HOOK(bits, fetch_add)                                                            \
  GPUKIT_UPDATE_HOOK(bits, fetch_sub)                                                            \
  GPUKIT_UPDATE_HOOK(bits, fetch_and)                                                            \
  GPUKIT_UPDATE_HOOK(bits, fetch_or)                                                             \
  GPUKIT_UPDATE_HOOK(bits, fetch_xor)                                                            \
  GPUKIT_EXCHANGE_HOOK(bits, strong)                                                             \
  GPUKIT_EXCHANGE_HOOK(bits, weak)

extern "C" {

/// Each instrumented file calls this before its other constructors.
void __tsan_init() {
  if (checker != nullptr) return;
  const gpukit::simcc::as_tool scope;
  gpukit::detail::simulator::the_observer = checker = new gpukit::simcc::checker;
  catch_faults();
}

GPUKIT_ACCESS_HOOKS(1)
GPUKIT_ACCESS_HOOKS(2)
GPUKIT_ACCESS_HOOKS(4)
GPUKIT_ACCESS_HOOKS(8)
GPUKIT_ACCESS_HOOKS(16)
GPUKIT_ATOMIC_HOOKS(8)
GPUKIT_ATOMIC_HOOKS(16)
GPUKIT_ATOMIC_HOOKS(32)
GPUKIT_ATOMIC_HOOKS(64)

void __tsan_read_range(void* address, std::size_t bytes) { GPUKIT_ACCESS(address, bytes, read_whole); }
void __tsan_write_range(void* address, std::size_t bytes) { GPUKIT_ACCESS(address, bytes, write); }
void __tsan_vptr_update(void* address) { GPUKIT_ACCESS(address, sizeof(void*), write); }
void __tsan_atomic_thread_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence() {}

void __ubsan_handle_type_mismatch_v1(const ubsan_mistake* /*mistake*/, std::uintptr_t address) {
  if (current_actor != actor::kernel) return;
  checker->blame_thread("misaligned access", "access", "The address is aligned to ",
                        static_cast<long long>(address & -address), " bytes, which is too few for its type.");
}

void __ubsan_handle_out_of_bounds(const ubsan_mistake* mistake, std::uintptr_t index) {
  if (current_actor != actor::kernel) return;
  checker->blame_thread("access out of bounds", "access", "The index is ", static_cast<int>(index),
                        ", in an array of type ", static_cast<const char*>(mistake->type->name), ".");
}

void __ubsan_handle_shift_out_of_bounds(const ubsan_mistake* mistake, std::uintptr_t /*value*/, std::uintptr_t count) {
  if (current_actor != actor::kernel) return;
  checker->blame_thread("undefined shift", "shift", "A value of type ", static_cast<const char*>(mistake->type->name),
                        " is shifted by ", static_cast<int>(count),
                        ", which a CPU and a GPU answer differently. A warp has ", gpukit::simcc::simulator::warpSize,
                        " lanes.");
}

// The linker sends the program's calls of memcpy, memmove, memset, malloc, new and assert here.

void* __real_memmove(void* to, const void* from, std::size_t bytes);
void* __real_memset(void* to, int value, std::size_t bytes);
[[noreturn]] void __real___assert_fail(const char* claim, const char* file, unsigned line, const char* function);

void* __wrap_memmove(void* to, const void* from, std::size_t bytes) {
  if (checker != nullptr) checker->on_transfer(to, from, bytes, __builtin_frame_address(0));
  return __real_memmove(to, from, bytes);
}

[[gnu::alias("__wrap_memmove")]] void* __wrap_memcpy(void* to, const void* from, std::size_t bytes);

void* __wrap_memset(void* to, int value, std::size_t bytes) {
  if (checker != nullptr) checker->on_transfer(to, nullptr, bytes, __builtin_frame_address(0));
  return __real_memset(to, value, bytes);
}

#define GPUKIT_ALLOCATION_HOOK(name)                                           \
  void* __real_##name(std::size_t bytes);                                      \
  void* __wrap_##name(std::size_t bytes) {                                     \
    void* const memory = __real_##name(bytes);                                 \
    if (current_actor == actor::kernel) checker->on_allocation(memory, bytes); \
    return memory;                                                             \
  }
GPUKIT_ALLOCATION_HOOK(malloc)
GPUKIT_ALLOCATION_HOOK(_Znwm)
GPUKIT_ALLOCATION_HOOK(_Znam)

[[noreturn]] void __wrap___assert_fail(const char* claim, const char* file, unsigned line, const char* function) {
  if (current_actor != actor::kernel) __real___assert_fail(claim, file, line, function);
  checker->blame_thread("failed assertion", "assert", claim);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
