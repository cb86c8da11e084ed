// `__shared__` variables of a fixed size. A host thread runs one block at a time, so they are thread-local. A tag in
// their mangled names tells them from the program's other thread-local variables.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstring>
#include <gpukit/simulator/observer.hpp>
#include <gpukit/simulator/symbols.hpp>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

// `used` keeps the compiler from assuming that only the kernel writes the variable.
#define GPUKIT_SIMULATED_SHARED __attribute__((abi_tag("gpukit_shared"), used)) thread_local

namespace gpukit::detail::simulator {

struct thread_local_variable {
  std::size_t offset;
  std::size_t bytes;
};

inline const std::vector<thread_local_variable>& shared_variables_of(const dl_phdr_info& object) {
  static std::mutex mutex;
  // A file that is loaded again may have been rebuilt, so the key counts the unloadings too. Never destroyed, because a
  // static destructor may launch a kernel.
  static auto& known = *new std::map<std::pair<std::string, unsigned long long>, std::vector<thread_local_variable>>;
  const std::scoped_lock lock(mutex);
  const auto entry = known.try_emplace({object.dlpi_name, object.dlpi_subs});
  std::vector<thread_local_variable>& variables = entry.first->second;
  if (entry.second) {
    symbol_table(object.dlpi_name).for_each(STT_TLS, [&](const char* name, std::size_t offset, std::size_t bytes) {
      if (std::strstr(name, "B13gpukit_shared") != nullptr) variables.push_back({offset, bytes});
    });
  }
  return variables;
}

/// This host thread's copies of the `__shared__` variables of all kernels.
inline std::vector<memory_span> static_shared_memory() {
  std::vector<memory_span> spans;
  const auto add_object = [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
    if (object->dlpi_tls_data == nullptr) return 0;
    for (const auto& [offset, bytes] : shared_variables_of(*object)) {
      static_cast<std::vector<memory_span>*>(list)->push_back(
          {static_cast<unsigned char*>(object->dlpi_tls_data) + offset, bytes});
    }
    return 0;
  };
  dl_iterate_phdr(add_object, &spans);
  return spans;
}

}  // namespace gpukit::detail::simulator
