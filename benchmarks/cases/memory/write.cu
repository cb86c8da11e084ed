// The values differ from word to word, so that a memory system that compresses gains nothing.
#include "cases/case.hpp"

namespace bench::cases::write {
namespace {

/// Never all ones, which stands for an unwritten word.
GPUKIT_HOST_DEVICE unsigned word_at(std::int64_t index) { return static_cast<unsigned>(index) * 0x9e3779b1U >> 1; }

template <class Wide>
__global__ void __launch_bounds__(block_size) write_kernel(Wide* out, std::int64_t count) {
  const std::int64_t i = thread_index();
  Wide values;
  for (int item = 0; item < Wide::size; ++item) values.items[item] = word_at(i * Wide::size + item);
  if (i < count) out[i] = values;
}

struct benchmark {
  static constexpr const char* summary = "Writing device memory";
  static parameter_list parameters() { return {array_size()}; }

  template <class Vendor>
  static void run(trial& here) {
    using words = wide<Vendor, unsigned>;
    const std::int64_t count = words::count_in(here.number("size"));
    const auto out = here.output<unsigned>(count * words::size);
    here.expect(out, [](std::int64_t i) { return word_at(i); });
    here.measure(bandwidth(out.bytes()), [&](stream_ref stream) {
      gpukit::launch<Vendor>(write_kernel<words>, cover(count, stream), words::over(out), count);
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::write
