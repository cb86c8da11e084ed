// The runtime's memory calls.
#pragma once

#include <cstddef>
#include <simcc/devices.hpp>
#include <simcc/streams.hpp>

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};

enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy,
};

enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };

struct cudaMemLocation {
  cudaMemLocationType type;
  int id;
};

struct cudaExtent {
  std::size_t width, height, depth;
};

struct cudaPos {
  std::size_t x, y, z;
};

struct cudaPitchedPtr {
  void* ptr;
  std::size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
  void* srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  void* dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

inline cudaExtent make_cudaExtent(std::size_t width, std::size_t height, std::size_t depth) {
  return {width, height, depth};
}
inline cudaPos make_cudaPos(std::size_t x, std::size_t y, std::size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* data, std::size_t pitch, std::size_t width, std::size_t height) {
  return {data, pitch, width, height};
}

inline constexpr int cudaCpuDeviceId = -1;
inline constexpr unsigned cudaHostAllocDefault = 0;
inline constexpr unsigned cudaHostAllocPortable = 1;
inline constexpr unsigned cudaHostAllocMapped = 2;
inline constexpr unsigned cudaHostAllocWriteCombined = 4;
inline constexpr unsigned cudaHostRegisterDefault = 0;
inline constexpr unsigned cudaHostRegisterPortable = 1;
inline constexpr unsigned cudaHostRegisterMapped = 2;
inline constexpr unsigned cudaMemAttachGlobal = 1;
inline constexpr unsigned cudaMemAttachHost = 2;
inline constexpr unsigned cudaMemAttachSingle = 4;

namespace gpukit::simcc {

inline simulator::device_heap& heap() { return simulator::device_heap::instance(); }

template <class T>
cudaError_t allocate(T** memory, std::size_t bytes, int owner) {
  void* const found = bytes > 0 && bytes <= simulator::device_memory_bytes ? heap().allocate(owner, bytes) : nullptr;
  *memory = static_cast<T*>(found);
  if (found != nullptr || bytes == 0) return cudaSuccess;
  return refuse(cudaErrorMemoryAllocation, "there is no room for ", std::to_string(bytes), " bytes");
}

inline cudaError_t refuse_host_pointer(const char* role) {
  return refuse(cudaErrorInvalidValue, role, " is null, or is not in device memory");
}

template <class Symbol>
unsigned char* bytes_of(const Symbol& symbol) {
  return const_cast<unsigned char*>(reinterpret_cast<const volatile unsigned char*>(&symbol));
}

inline cudaError_t check_symbol(std::size_t size, std::size_t offset, std::size_t bytes) {
  if (offset <= size && bytes <= size - offset) return cudaSuccess;
  return refuse(cudaErrorInvalidValue, "a copy of ", bytes, " bytes at offset ", offset, " overruns a symbol of ",
                size);
}

inline unsigned char* line_at(const cudaPitchedPtr& memory, cudaPos start, std::size_t slice) {
  return static_cast<unsigned char*>(memory.ptr) + ((start.z + slice) * memory.ysize + start.y) * memory.pitch +
         start.x;
}

}  // namespace gpukit::simcc

template <class T>
cudaError_t cudaMalloc(T** memory, std::size_t bytes) {
  return gpukit::simcc::allocate(memory, bytes, gpukit::simcc::api::active_device);
}
template <class T>
cudaError_t cudaMallocAsync(T** memory, std::size_t bytes, cudaStream_t /*stream*/) {
  return cudaMalloc(memory, bytes);
}
template <class T>
cudaError_t cudaHostAlloc(T** memory, std::size_t bytes, unsigned /*flags*/) {
  return gpukit::simcc::allocate(memory, bytes, gpukit::simcc::simulator::mapped_host);
}
template <class T>
cudaError_t cudaMallocHost(T** memory, std::size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc(memory, bytes, flags);
}
template <class T>
cudaError_t cudaMallocManaged(T** memory, std::size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return cudaHostAlloc(memory, bytes, flags);
}
template <class T>
cudaError_t cudaMallocPitch(T** memory, std::size_t* pitch, std::size_t width, std::size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(memory, *pitch * height);
}
inline cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  *memory = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

inline cudaError_t cudaFree(void* memory) {
  if (memory == nullptr || gpukit::simcc::heap().deallocate(memory)) return cudaSuccess;
  return gpukit::simcc::refuse(cudaErrorInvalidValue, "the pointer to free is no live allocation of the runtime's");
}
inline cudaError_t cudaFreeAsync(void* memory, cudaStream_t /*stream*/) { return cudaFree(memory); }
inline cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

inline cudaError_t cudaHostRegister(void* memory, std::size_t bytes, unsigned /*flags*/) {
  gpukit::simcc::heap().map(memory, bytes);
  return cudaSuccess;
}
inline cudaError_t cudaHostUnregister(void* memory) { return cudaFree(memory); }
template <class T>
cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned /*flags*/) {
  return gpukit::simcc::answer(on_device, on_host);
}

inline cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = gpukit::simcc::simulator::device_memory_bytes;
  return gpukit::simcc::answer(free, gpukit::simcc::heap().free_bytes(gpukit::simcc::api::active_device));
}

enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

/// Managed memory counts as the host's.
inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const auto owner = gpukit::simcc::heap().owner_of(pointer);
  void* const address = const_cast<void*>(pointer);
  *attributes = {cudaMemoryTypeUnregistered, -2, nullptr, address};
  if (owner) *attributes = {cudaMemoryTypeDevice, *owner, address, nullptr};
  if (owner == gpukit::simcc::simulator::mapped_host) *attributes = {cudaMemoryTypeHost, 0, address, address};
  return cudaSuccess;
}

// Managed memory is everywhere at once. CUDA 12 names a place by a number, and CUDA 13 by a struct.
inline cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* /*memory*/, std::size_t /*bytes*/ = 0,
                                            unsigned /*flags*/ = 0) {
  return cudaSuccess;
}
inline cudaError_t cudaMemPrefetchAsync(const void* /*memory*/, std::size_t /*bytes*/, int /*device*/,
                                        cudaStream_t /*stream*/ = nullptr) {
  return cudaSuccess;
}
inline cudaError_t cudaMemPrefetchAsync(const void* /*memory*/, std::size_t /*bytes*/, cudaMemLocation /*place*/,
                                        unsigned /*flags*/, cudaStream_t /*stream*/ = nullptr) {
  return cudaSuccess;
}
template <class Place = cudaMemLocation>
cudaError_t cudaMemAdvise(const void* /*memory*/, std::size_t /*bytes*/, cudaMemoryAdvise /*advice*/, Place /*place*/) {
  return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  using namespace gpukit::simcc;
  if (bytes == 0) return cudaSuccess;
  const auto is_wrong = [&](const void* side, cudaMemcpyKind one_way) {
    return side == nullptr || ((kind == one_way || kind == cudaMemcpyDeviceToDevice) && !heap().owner_of(side));
  };
  if (is_wrong(to, cudaMemcpyHostToDevice)) return refuse_host_pointer("the target of a copy");
  if (is_wrong(from, cudaMemcpyDeviceToHost)) return refuse_host_pointer("the source of a copy");
  api::copy_bytes(to, from, bytes, nullptr);
  return cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpy(to, from, bytes, kind);
}
inline cudaError_t cudaMemcpyPeer(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                  std::size_t bytes) {
  return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

inline cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  if (height > 1 && (width > to_pitch || width > from_pitch)) {
    return gpukit::simcc::refuse(cudaErrorInvalidPitchValue, "a copy's width of ", width,
                                 " bytes is more than a pitch");
  }
  cudaError_t status = cudaSuccess;
  for (std::size_t row = 0; row < height && status == cudaSuccess; ++row) {
    status = cudaMemcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                        width, kind);
  }
  return status;
}
inline cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                     std::size_t width, std::size_t height, cudaMemcpyKind kind,
                                     cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  using gpukit::simcc::line_at;
  cudaError_t status = cudaSuccess;
  for (std::size_t slice = 0; slice < copy->extent.depth && status == cudaSuccess; ++slice) {
    status = cudaMemcpy2D(line_at(copy->dstPtr, copy->dstPos, slice), copy->dstPtr.pitch,
                          line_at(copy->srcPtr, copy->srcPos, slice), copy->srcPtr.pitch, copy->extent.width,
                          copy->extent.height, copy->kind);
  }
  return status;
}

inline cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  if (bytes == 0) return cudaSuccess;
  if (!gpukit::simcc::heap().owner_of(to)) return gpukit::simcc::refuse_host_pointer("the target of a memset");
  gpukit::simcc::api::set_bytes(to, value, bytes, nullptr);
  return cudaSuccess;
}
inline cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t /*stream*/ = nullptr) {
  return cudaMemset(to, value, bytes);
}
inline cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  cudaError_t status = cudaSuccess;
  for (std::size_t row = 0; row < height && status == cudaSuccess; ++row) {
    status = cudaMemset(static_cast<char*>(to) + row * pitch, value, width);
  }
  return status;
}
inline cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                     cudaStream_t /*stream*/ = nullptr) {
  return cudaMemset2D(to, pitch, value, width, height);
}
inline cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  cudaError_t status = cudaSuccess;
  for (std::size_t slice = 0; slice < extent.depth && status == cudaSuccess; ++slice) {
    status = cudaMemset2D(gpukit::simcc::line_at(to, {}, slice), to.pitch, value, extent.width, extent.height);
  }
  return status;
}

// A symbol is taken by reference, which gives its size and refuses the address of one, as the runtime does.

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                               cudaMemcpyKind /*kind*/ = cudaMemcpyHostToDevice) {
  const cudaError_t status = gpukit::simcc::check_symbol(sizeof symbol, offset, bytes);
  return status != cudaSuccess ? status
                               : cudaMemcpy(gpukit::simcc::bytes_of(symbol) + offset, from, bytes, cudaMemcpyDefault);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, Symbol& symbol, std::size_t bytes, std::size_t offset = 0,
                                 cudaMemcpyKind /*kind*/ = cudaMemcpyDeviceToHost) {
  const cudaError_t status = gpukit::simcc::check_symbol(sizeof symbol, offset, bytes);
  return status != cudaSuccess ? status
                               : cudaMemcpy(to, gpukit::simcc::bytes_of(symbol) + offset, bytes, cudaMemcpyDefault);
}
template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, Symbol& symbol, std::size_t bytes, std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** address, Symbol& symbol) {
  return cudaHostRegister(*address = gpukit::simcc::bytes_of(symbol), sizeof symbol, 0);
}
template <class Symbol>
cudaError_t cudaGetSymbolSize(std::size_t* bytes, Symbol& symbol) {
  return gpukit::simcc::answer(bytes, sizeof symbol);
}
