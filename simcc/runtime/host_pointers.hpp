// Pointers to the host's memory that a kernel has got in a struct or a table. The simulator's own state is host memory
// too, so only an access to what such a pointer names is a mistake.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "address_space.hpp"

namespace gpukit::simcc {

class host_pointers {
 public:
  explicit host_pointers(const address_space& space) : space_(space) {}

  /// Takes note of each aligned word of these bytes that could be one.
  void look_into(const unsigned char* first, std::size_t bytes) {
    for (std::size_t offset = 0; offset + sizeof(void*) <= bytes && found_.size() < most; offset += sizeof(void*)) {
      const unsigned char* value = nullptr;
      std::memcpy(static_cast<void*>(&value), first + offset, sizeof value);
      const bool is_address = value > end && reinterpret_cast<std::uintptr_t>(value) >> 48 == 0;
      if (is_address && !space_.has(value) && !has(value) && !space_.is_kernels_allocation(value))
        found_.push_back(value);
    }
  }

  [[nodiscard]] bool has(const unsigned char* address) const {
    return std::find(found_.begin(), found_.end(), address) != found_.end();
  }

  void drop(const unsigned char* address) { found_.erase(std::find(found_.begin(), found_.end(), address)); }

 private:
  static constexpr std::size_t most = 16;

  const address_space& space_;
  std::vector<const unsigned char*> found_;
};

}  // namespace gpukit::simcc
