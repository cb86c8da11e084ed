// The reports. Each ends the program.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <gpukit/simulator/coordinates.hpp>
#include <gpukit/simulator/messages.hpp>
#include <string>

#include "call_sites.hpp"
#include "shadow.hpp"

namespace gpukit::simcc {

using detail::simulator::text_of;

[[noreturn]] inline void end_program(const std::string& report) {
  std::fflush(nullptr);
  std::fprintf(stderr, "simcc: %s\n", report.c_str());
  std::_Exit(EXIT_FAILURE);
}

/// An access as a report names it.
struct event {
  access made;
  access_kind kind;
};

inline const char* name_of(access_kind kind) {
  constexpr const char* names[] = {"read", "write", "atomic or volatile access", "atomic or volatile access"};
  return names[static_cast<int>(kind)];
}

inline const char* name_of(const region& memory) { return memory.is_shared() ? "shared memory" : "global memory"; }

/// `thread` counts through the grid.
inline std::string line_about(const std::string& where, const std::string& what, std::uint32_t thread) {
  using namespace detail::simulator;
  return text_of("\n  ", where, ": ", what, " by block ", text_of_index(unflatten(thread / volume(blockDim), gridDim)),
                 ", thread ", text_of_index(unflatten(thread % volume(blockDim), blockDim)));
}

struct race {
  const region* memory;
  const unsigned char* address;
  event earlier;
  event later;

  [[nodiscard]] std::string describe(const call_sites& sites) const {
    using namespace detail::simulator;
    const auto line = [&](const event& each) {
      return line_about(sites.line_of(each.made.site), name_of(each.kind), each.made.thread);
    };
    const auto [first, second] = std::pair(earlier.made.thread, later.made.thread);
    const auto size = volume(blockDim);
    const char* const advice = first / size != second / size ? "No fence with an atomic orders these two blocks."
                               : first % size / warpSize != second % size / warpSize
                                   ? "No barrier stands between them."
                                   : "No barrier stands between them, and a warp's lanes need not run in step.";
    return text_of(line(earlier), line(later), "\n  Both lie ", memory->describe(address), ". ", advice);
  }
};

}  // namespace gpukit::simcc
