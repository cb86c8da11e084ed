// gpukit::copy from a row-major square of floats to a column-major one.
#include <gpukit/copy.hpp>

#include "cases/case.hpp"

namespace bench::cases::transpose {
namespace {

struct benchmark {
  static constexpr const char* summary = "Transposing a square matrix of floats";
  static parameter_list parameters() { return {count("n", {1, 1 << 18}, {16'384}, powers(512, 32'768), {70})}; }

  template <class Vendor>
  static void run(trial& here) {
    const std::int64_t n = here.number("n");
    const auto in = here.input<float>(n * n);
    const auto out = here.output<float>(n * n);
    here.expect(out, [&](std::int64_t i) { return in[i % n * n + i / n]; });
    const auto from = gpukit::row_major(in.data, n, n);
    const auto to = gpukit::col_major(out.data, n, n);
    const figure rate = bandwidth(in.bytes() + out.bytes());
    here.measure(rate, [&](stream_ref stream) { gpukit::copy<without_ptx<Vendor>>(from, to, stream); });
    if (!Vendor::allows_ptx || !here.is_tuned()) return;
    here.measure(rate.tuned(), [&](stream_ref stream) { gpukit::copy<Vendor>(from, to, stream); });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::transpose
