#pragma once

#include <cstddef>
#include <gpukit/runtime/buffer.hpp>
#include <gpukit/runtime/error.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/runtime/ordered_pool.hpp>
#include <gpukit/runtime/recycling_pool.hpp>
#include <gpukit/runtime/stream.hpp>
#include <optional>

namespace gpukit {
inline namespace GPUKIT_RUNTIME {

/// Device memory that a call may use as it likes until its work has ended. Aligned to 16 bytes.
struct scratch_span {
  scratch_span() = default;
  scratch_span(void* data, std::size_t bytes) : data(data), bytes(bytes) {}
  template <class T>
  scratch_span(device_buffer<T>& buffer) : data(buffer.data()), bytes(buffer.size_bytes()) {}

  void* data = nullptr;
  std::size_t bytes = 0;
};

}  // namespace GPUKIT_RUNTIME

namespace detail {
inline namespace GPUKIT_RUNTIME {

/// Scratch for the kernels that are enqueued in `stream` while this lives: the caller's if given, else a pool's.
class scratch_lease {
 public:
  scratch_lease(const char* call, std::size_t bytes, const std::optional<scratch_span>& given, stream_ref stream)
      : stream_(stream) {
    if (bytes == 0) return;
    if (given) {
      require(given->bytes >= bytes, call, "scratch has ", given->bytes, " bytes, but this call needs ", bytes);
      require(given->data != nullptr, call, "scratch is null, but this call needs ", bytes, " bytes");
      require(is_aligned(given->data, 16), call, "scratch is not aligned to 16 bytes");
      memory_ = given->data;
    } else if (ordered_pool* const pool = ordered_pool::of_current_device()) {
      memory_ = pool->take(bytes, stream);
      is_ordered_ = true;
    } else {
      recycler_ = &recycling_pool::of_current_device();
      memory_ = recycler_->take(bytes, stream);
    }
  }

  scratch_lease(const scratch_lease&) = delete;
  scratch_lease& operator=(const scratch_lease&) = delete;

  ~scratch_lease() {
    if (is_ordered_) ordered_pool::give_back(memory_, stream_);
    if (recycler_ != nullptr) recycler_->give_back(memory_, stream_);
  }

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory_);
  }

 private:
  stream_ref stream_;
  void* memory_ = nullptr;
  bool is_ordered_ = false;
  recycling_pool* recycler_ = nullptr;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace detail
}  // namespace gpukit
