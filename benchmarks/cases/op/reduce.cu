// gpukit::sum over floats.
#include <gpukit/reduce.hpp>

#include "cases/case.hpp"

namespace bench::cases::reduce {
namespace {

struct benchmark {
  static constexpr const char* summary = "The sum of an array of floats";
  static parameter_list parameters() { return {array_size()}; }

  template <class Vendor>
  static void run(trial& here) {
    const auto in = here.input<float>(here.number("size") / std::int64_t{sizeof(float)}, 0, 1);
    const auto sum = here.output<float>(1);
    here.expect(sum, [&](std::int64_t) { return in.sum(0, in.size); }, {1e-5});
    const figure rate = bandwidth(in.bytes()).computing(in.size);
    here.measure(rate,
                 [&](stream_ref stream) { gpukit::sum<without_ptx<Vendor>>(in.data, in.size, sum.data, stream); });
    if (!Vendor::allows_ptx || !here.is_tuned()) return;
    here.measure(rate.tuned(), [&](stream_ref stream) { gpukit::sum<Vendor>(in.data, in.size, sum.data, stream); });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::reduce
