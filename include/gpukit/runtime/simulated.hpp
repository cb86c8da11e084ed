// The simulator backend. Work runs when it is enqueued, on the calling thread, which is one legal order of any stream.
#pragma once

#if (defined(__CUDACC__) && !defined(GPUKIT_SIMCC)) || defined(__HIP__)
#error "GPUKIT_SIMULATE is for a host compiler: build this file with g++ or clang++, as C++"
#endif

#include <gpukit/compat/visibility.hpp>
#include <gpukit/simulator/strict_math.hpp>

// That header has to come first.
#include <chrono>
#include <cstddef>
#include <cstring>
#include <gpukit/runtime/descriptions.hpp>
#include <gpukit/simulator/architecture.hpp>
#include <gpukit/simulator/cluster.hpp>
#include <gpukit/simulator/float16.hpp>
#include <gpukit/simulator/language.hpp>
#include <gpukit/simulator/memory.hpp>
#include <gpukit/simulator/warp.hpp>
#include <optional>
#include <string>

#define GPUKIT_RUNTIME on_simulator
#define GPUKIT_NVIDIA_TOOLKIT 0
#define GPUKIT_PTX_ARCH 0

namespace gpukit {
inline namespace GPUKIT_RUNTIME {

using half = detail::simulator::float16<detail::simulator::half_format>;
using bfloat16 = detail::simulator::float16<detail::simulator::bfloat16_format>;

}  // namespace GPUKIT_RUNTIME

namespace detail {
inline namespace GPUKIT_RUNTIME {
namespace api {

inline constexpr const char* runtime_name = "simulator";
inline constexpr bool is_simulated = true;

inline float to_float(half value) { return value; }
inline float to_float(bfloat16 value) { return value; }
inline half to_half(float value) { return value; }
inline bfloat16 to_bfloat16(float value) { return value; }

/// CUDA's numbers.
enum status : short {  // NOLINT(cppcoreguidelines-use-enum-class): spelled as the GPU backends spell theirs
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_device = 101,
  not_ready = 600,
  launch_failure = 719,
};

struct stream_state {};
using stream_handle = stream_state*;

struct event_state {
  std::optional<std::chrono::steady_clock::time_point> recorded;
};
using event_handle = event_state*;

GPUKIT_PROCESS_WIDE inline thread_local int active_device = 0;

inline std::string describe(status code) {
  switch (code) {
    case success: return "no error";
    case invalid_value: return "invalid argument";
    case out_of_memory: return "out of memory";
    case invalid_device: return "invalid device ordinal";
    case not_ready: return "device not ready";
    case launch_failure: return "launch failure";
  }
  return "unknown status";
}

/// A status that carries its own reason. Without one, it is success.
struct explained_status {
  operator status() const { return reason.empty() ? success : failure; }

  std::string reason;
  status failure = launch_failure;
};

inline std::string describe(const explained_status& result) { return result.reason; }

inline status take_pending_error() { return success; }
inline status peek_pending_error() { return success; }

inline bool is_device(int device) { return device >= 0 && device < simulator::device_count; }
inline status count_devices(int* count) {
  *count = simulator::device_count;
  return success;
}
inline status get_device(int* device) {
  *device = active_device;
  return success;
}
inline status set_device(int device) {
  if (!is_device(device)) return invalid_device;
  active_device = device;
  return success;
}
inline status synchronize_device() { return success; }

/// A small chip, so that small problems already take several waves of blocks. Hopper has room for its largest cluster.
template <class Vendor>
status get_properties(device_properties* properties, int device) {
  const bool is_hopper = Vendor::allows_ptx && simulator::device_architecture == 90;
  properties->name = std::string("simulated ") + Vendor::name + (is_hopper ? " Hopper" : "");
  properties->compute_capability = is_hopper ? 90 : Vendor::allows_ptx || Vendor::has_wmma ? 80 : 0;
  properties->multiprocessors = is_hopper ? 8 : 4;
  properties->warp_size = Vendor::warp_size;
  properties->max_block_size = Vendor::max_block_size;
  // NVIDIA's chips give more to a kernel that opts in; these are an H100's and an A100's figures.
  properties->shared_bytes_per_block = is_hopper            ? 227 * 1024
                                       : Vendor::allows_ptx ? 163 * 1024
                                                            : Vendor::shared_bytes_per_block;
  properties->l2_bytes = properties->last_cache_bytes = std::size_t{64} * 1024;
  properties->memory_bytes = simulator::device_memory_bytes;
  return is_device(device) ? success : invalid_device;
}

inline status allocate(void** memory, std::size_t bytes) {
  *memory = simulator::device_heap::instance().allocate(active_device, bytes);
  return *memory != nullptr ? success : out_of_memory;
}
inline status deallocate(void* memory) {
  return simulator::device_heap::instance().deallocate(memory) ? success : invalid_value;
}
inline status get_free_bytes(std::size_t* bytes) {
  *bytes = simulator::device_heap::instance().free_bytes(active_device);
  return success;
}
inline status allocate_mapped(void** memory, std::size_t bytes) {
  *memory = simulator::device_heap::instance().allocate(simulator::mapped_host, bytes);
  return *memory != nullptr ? success : out_of_memory;
}
inline status deallocate_mapped(void* memory) { return deallocate(memory); }
inline status get_mapped_address(void** on_device, void* on_host) {
  *on_device = on_host;
  return success;
}
inline status register_host_memory(void* /*memory*/, std::size_t /*bytes*/) { return success; }
inline status copy_bytes(void* to, const void* from, std::size_t bytes, stream_handle /*stream*/) {
  if (bytes == 0) return success;
  simulator::observe<&simulator::observer::allow_transfer>(to, from, bytes);
  std::memcpy(to, from, bytes);
  return success;
}
inline status set_bytes(void* to, int value, std::size_t bytes, stream_handle /*stream*/) {
  if (bytes == 0) return success;
  simulator::observe<&simulator::observer::allow_transfer>(to, nullptr, bytes);
  std::memset(to, value, bytes);
  return success;
}

inline status create_stream(stream_handle* stream) {
  *stream = new stream_state;
  return success;
}
inline status destroy_stream(stream_handle stream) {
  delete stream;
  return success;
}
inline status synchronize_stream(stream_handle /*stream*/) { return success; }
inline status wait_for_event(stream_handle /*stream*/, event_handle /*event*/) { return success; }
inline status is_capturing(stream_handle /*stream*/, bool* capturing) {
  *capturing = false;
  return success;
}
struct relaxed_capture {};

inline status create_event(event_handle* event) {
  *event = new event_state;
  return success;
}
inline status destroy_event(event_handle event) {
  delete event;
  return success;
}
inline status record_event(event_handle event, stream_handle /*stream*/) {
  if (event == nullptr) return invalid_value;
  event->recorded = std::chrono::steady_clock::now();
  return success;
}
inline status query_event(event_handle event) { return event != nullptr ? success : invalid_value; }
inline status synchronize_event(event_handle event) { return query_event(event); }
inline status get_elapsed(float* milliseconds, event_handle start, event_handle stop) {
  if (start == nullptr || stop == nullptr || !start->recorded || !stop->recorded) return invalid_value;
  *milliseconds = std::chrono::duration<float, std::milli>(*stop->recorded - *start->recorded).count();
  return success;
}

}  // namespace api
}  // namespace GPUKIT_RUNTIME
}  // namespace detail
}  // namespace gpukit
