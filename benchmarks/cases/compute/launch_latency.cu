// A kernel of one thread. stream and graph give the device's time from one such kernel to the next, and round_trip
// the host's time to launch one and wait for it.
#include <gpukit/runtime/graph.hpp>

#include "cases/case.hpp"

namespace bench::cases::launch_latency {
namespace {

__global__ void mark_kernel(unsigned* mark) { *mark = 1; }

struct benchmark {
  static constexpr const char* summary = "The cost of a kernel that does next to nothing";
  static parameter_list parameters() { return {choice("method", {"stream", "graph", "round_trip"})}; }

  template <class Vendor>
  static void run(trial& here) {
    const bool is_graph = here.is("method", "graph");
    const bool waits = here.is("method", "round_trip");
    if (is_graph && !gpukit::detail::graph::is_supported) trial::skip("no graphs in this runtime");
    const auto mark = here.output<unsigned>(1);
    here.expect(mark, [](std::int64_t) { return 1; });
    here.measure(latency(1, microseconds).only_in(is_graph ? "graph" : "stream"), [&](stream_ref stream) {
      gpukit::launch<Vendor>(mark_kernel, {1, 1, 0, stream}, mark.data);
      if (waits) stream.synchronize();
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::launch_latency
