// Where in the user's source an access was made. It may be deep in gpukit's headers, so a site is a whole call stack.
#pragma once

#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <gpukit/simulator/observer.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace gpukit::simcc {

/// A hash of the stack's return addresses.
using call_site = std::uint32_t;

class call_sites {
 public:
  call_site note(detail::simulator::stack_place place) {
    std::uint64_t hash = 0;
    walk(place, [&](const void* address) { hash = (hash + reinterpret_cast<std::uintptr_t>(address)) * multiplier; });
    const auto site = static_cast<call_site>(hash >> 32);
    call_site& recent = recent_[site % recent_.size()];
    if (recent != site) {
      const auto [entry, is_new] = stacks_.try_emplace(recent = site);
      if (is_new) walk(place, [&stack = entry->second](const void* address) { stack.push_back(address); });
    }
    return site;
  }

  [[nodiscard]] std::string line_of(call_site site) const { return users_line(stacks_.at(site)); }

  /// Whether the innermost call is in the user's source.
  bool is_users(call_site site) {
    const auto [entry, is_new] = is_users_.try_emplace(stacks_.at(site).front());
    if (is_new) {
      const std::vector<std::string> lines = lines_of({entry->first});
      entry->second = !lines.empty() && !is_library(lines.front());
    }
    return entry->second;
  }

  /// It works without frame pointers, and in a signal handler.
  static std::string current_line() {
    std::array<void*, 64> stack{};
    return users_line(std::vector<const void*>(stack.begin(), stack.begin() + backtrace(stack.data(), stack.size())));
  }

 private:
  static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;

  struct frame {
    const frame* caller;
    const void* return_address;
  };

  template <class Visit>
  static void walk(detail::simulator::stack_place place, const Visit& visit) {
    for (const auto* at = static_cast<const frame*>(place.frame);; at = at->caller) {
      visit(at->return_address);
      if (at->caller <= at || at->caller >= place.top) return;
    }
  }

  static bool is_library(const std::string& line) {
    constexpr std::array folders{"/include/gpukit/", "/simcc/include/", "/simcc/runtime/", "/include/c++/",
                                 "/usr/include/"};
    return std::any_of(folders.begin(), folders.end(), [&](const char* each) { return line.find(each) != line.npos; });
  }

  /// From the innermost call outwards.
  static std::vector<std::string> lines_of(const std::vector<const void*>& stack) {
    std::string command = "addr2line --inlines --exe=/proc/" + std::to_string(getpid()) + "/exe";
    std::array<char, PATH_MAX + 64> text{};
    for (const void* address : stack) {
      std::snprintf(text.data(), text.size(), " %p", static_cast<const void*>(static_cast<const char*>(address) - 1));
      command += text.data();
    }
    std::vector<std::string> lines;
    if (std::FILE* const output = popen(command.c_str(), "r")) {  // NOLINT(bugprone-command-processor): only numbers
      while (std::fgets(text.data(), text.size(), output) != nullptr) {
        const std::string line = text.data();
        const std::size_t end = line.find_first_of(" \n", line.rfind(':'));
        if (line.front() != '?' && line[end - 1] != '?') lines.push_back(line.substr(0, end));
      }
      pclose(output);
    }
    return lines;
  }

  /// The innermost line that is the user's, and its callers short of the launch. In a kernel of gpukit's own, the
  /// innermost of all.
  static std::string users_line(const std::vector<const void*>& stack) {
    std::vector<std::string> lines = lines_of(stack);
    if (lines.empty()) return "an unknown line (the program is stripped, or addr2line is missing)";
    const auto users_end = std::stable_partition(lines.begin(), lines.end(), std::not_fn(is_library));
    lines.resize(std::clamp<std::ptrdiff_t>(users_end - lines.begin() - 1, 1, 3));
    std::array<char, PATH_MAX> folder{};
    const std::string here = std::string(getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : "?") + "/";
    std::string text;
    for (const std::string& line : lines) {
      text += (text.empty() ? "" : ", called at ") + (line.rfind(here, 0) == 0 ? line.substr(here.size()) : line);
    }
    return text;
  }

  std::array<call_site, 4096> recent_{};
  std::unordered_map<call_site, std::vector<const void*>> stacks_;
  std::unordered_map<const void*, bool> is_users_;
};

}  // namespace gpukit::simcc
