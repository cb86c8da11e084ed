// For cases that call CUB, which comes with the CUDA toolkits of NVIDIA, Iluvatar and MetaX.
#pragma once

#include "cases/case.hpp"

#if defined(CUDART_VERSION) && __has_include(<cub/cub.cuh>)
#define GPUKIT_BENCH_CUB
#endif

namespace bench::cases {

/// Where there is CUB, a case hides this `run` with its own.
struct cub_case {
  static parameter_list parameters() {
    return {count("items", {1, 1 << 30}, {1 << 26}, powers(1 << 16, 1 << 28, 4), {10'000})};
  }

  template <class Vendor>
  static void run(trial& /*here*/) {
    trial::skip("no CUB in this build");
  }
};

/// `call(scratch, bytes, stream)` follows CUB's convention: null scratch asks for its size.
template <class Call>
void measure_cub(trial& here, const char* path, double items, double bytes, const Call& call) {
  std::size_t scratch_bytes = 0;
  gpukit::detail::check(call(nullptr, scratch_bytes, stream_ref()), "asking ", path, " for its scratch");
  const auto scratch = here.scratch<std::byte>(static_cast<std::int64_t>(scratch_bytes) + 1);
  here.measure(throughput(items, gigaitems).moving(bytes).by("CUB").along(path), [&](stream_ref stream) {
    gpukit::detail::check(call(scratch.data, scratch_bytes, stream), "calling ", path);
  });
}

}  // namespace bench::cases
