// Statuses, devices, streams, memory and the timer.
#include <cstdio>
#include <exception>
#include <gpukit/timer.hpp>
#include <new>

#include "boundary.hpp"

struct gpukit_timer : gpukit::event_timer {};

namespace gpukit::c {
namespace {

/// Of a fixed size, because keeping a message must not throw.
thread_local char last_error[1024];

gpukit_status failed(gpukit_status status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

void transfer(const char* call, const void* from, std::int64_t bytes, void* to, bool is_upload, stream_ref stream) {
  require(bytes >= 0, call, "bytes is ", bytes, ", which is negative");
  if (bytes == 0) return;
  require(from != nullptr && to != nullptr, call, from == nullptr ? "from" : "to", " is null");
  detail::check_reachable(call, is_upload ? "to" : "from", is_upload ? to : from, stream);
  detail::check(api::copy_bytes(to, from, bytes, stream.get()), "copying ", bytes, " bytes");
  stream.synchronize();
}

}  // namespace

gpukit_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const error& failure) {
    if (failure.status() == api::invalid_value) return failed(GPUKIT_INVALID_ARGUMENT, failure.what());
    return failed(failure.status() == api::out_of_memory ? GPUKIT_OUT_OF_MEMORY : GPUKIT_RUNTIME_FAILURE,
                  failure.what());
  } catch (const std::bad_alloc&) {
    return failed(GPUKIT_OUT_OF_MEMORY, "gpukit: the host is out of memory");
  } catch (const std::exception& failure) {
    return failed(GPUKIT_RUNTIME_FAILURE, failure.what());
  } catch (...) {
    return failed(GPUKIT_RUNTIME_FAILURE, "gpukit: an exception of an unknown type was thrown");
  }
}

}  // namespace gpukit::c

using namespace gpukit::c;

const char* gpukit_last_error() { return last_error; }

gpukit_status gpukit_device_count(int* count) {
  return guarded([&] { pointee("device_count", "count", count) = gpukit::device_count(); });
}

gpukit_status gpukit_set_device(int device) {
  return guarded([&] {
    const int count = gpukit::device_count();
    require(device >= 0 && device < count, "set_device", "device is ", device, ", but the devices are 0 to ",
            count - 1);
    gpukit::set_current_device(device);
  });
}

gpukit_status gpukit_device_name(const char** name) {
  return guarded([&] { pointee("device_name", "name", name) = gpukit::current_device_properties().name.c_str(); });
}

gpukit_status gpukit_stream_create(gpukit_stream* stream) {
  return guarded([&] {
    gpukit_stream& result = pointee("stream_create", "stream", stream);
    api::stream_handle created = nullptr;
    gpukit::detail::check(api::create_stream(&created), "creating a stream");
    result = created;
  });
}

gpukit_status gpukit_stream_synchronize(gpukit_stream stream) {
  return guarded([&] { as_stream(stream).synchronize(); });
}

gpukit_status gpukit_stream_destroy(gpukit_stream stream) {
  return guarded([&] {
    if (stream != nullptr) gpukit::detail::check(api::destroy_stream(as_stream(stream).get()), "destroying a stream");
  });
}

gpukit_status gpukit_allocate(int64_t bytes, void** memory) {
  return guarded([&] {
    pointee("allocate", "memory", memory) = nullptr;
    require(bytes >= 0, "allocate", "bytes is ", bytes, ", which is negative");
    if (bytes > 0)
      gpukit::detail::check(gpukit::detail::allocate_on_device(memory, bytes), "allocating ", bytes, " bytes");
  });
}

gpukit_status gpukit_free(void* memory) {
  return guarded([&] {
    if (memory != nullptr) gpukit::detail::check(api::deallocate(memory), "freeing device memory");
  });
}

gpukit_status gpukit_upload(const void* from, int64_t bytes, void* to, gpukit_stream stream) {
  return guarded([&] { transfer("upload", from, bytes, to, true, as_stream(stream)); });
}

gpukit_status gpukit_download(const void* from, int64_t bytes, void* to, gpukit_stream stream) {
  return guarded([&] { transfer("download", from, bytes, to, false, as_stream(stream)); });
}

gpukit_status gpukit_timer_create(gpukit_timer** timer) {
  return guarded([&] {
    pointee("timer_create", "timer", timer) = nullptr;
    *timer = new gpukit_timer;
  });
}

gpukit_status gpukit_timer_start(gpukit_timer* timer, gpukit_stream stream) {
  return guarded([&] { pointee("timer_start", "timer", timer).start(as_stream(stream)); });
}

gpukit_status gpukit_timer_stop(gpukit_timer* timer) {
  return guarded([&] { pointee("timer_stop", "timer", timer).stop(); });
}

gpukit_status gpukit_timer_elapsed(const gpukit_timer* timer, double* milliseconds) {
  return guarded([&] {
    double& result = pointee("timer_elapsed", "milliseconds", milliseconds);
    result = pointee("timer_elapsed", "timer", timer).elapsed().count();
  });
}

void gpukit_timer_destroy(gpukit_timer* timer) { delete timer; }
