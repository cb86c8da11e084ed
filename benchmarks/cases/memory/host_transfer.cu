// The runtime's copy between the host and the device.
#include <algorithm>
#include <vector>

#include "cases/case.hpp"

namespace bench::cases::host_transfer {
namespace {

void enqueue_copy(unsigned* to, const unsigned* from, std::int64_t count, stream_ref stream = {}) {
  gpukit::detail::check(gpukit::detail::api::copy_bytes(to, from, count * sizeof(unsigned), stream.get()), "copying");
}

struct benchmark {
  static constexpr const char* summary = "Copying to and from the host's memory, pinned and pageable";
  static parameter_list parameters() {
    return {choice("direction", {"to_device", "to_host"}), choice("memory", {"pinned", "pageable"}),
            bytes("size", {4, 4_GiB}, {128_MiB}, powers(4_KiB, 1_GiB, 8), {10'000})};
  }

  template <class Vendor>
  static void run(trial& here) {
    const bool is_pinned = here.is("memory", "pinned");
    const bool is_upload = here.is("direction", "to_device");
    const auto source = here.input<unsigned>(here.number("size") / std::int64_t{sizeof(unsigned)}, 0, 1 << 24);
    const auto arrived = here.output<unsigned>(source.size);
    gpukit::mapped_buffer<unsigned> pinned(is_pinned ? source.size : 0);
    std::vector<unsigned> pageable(is_pinned ? 0 : source.size);
    unsigned* const host = is_pinned ? pinned.data() : pageable.data();

    // The data go from the device to the host and back. One of the two ways is timed.
    std::fill_n(host, source.size, ~0U);
    if (is_upload) enqueue_copy(host, source.data, source.size);
    if (!is_upload) here.before_check([&] { enqueue_copy(arrived.data, host, source.size); });
    stream_ref().synchronize();
    here.expect(arrived, [&](std::int64_t i) { return source[i]; });

    const figure rate = bandwidth(source.bytes(), limit::none).along("runtime").only_in("stream").through_host();
    here.measure(rate, [&](stream_ref stream) {
      enqueue_copy(is_upload ? arrived.data : host, is_upload ? host : source.data, source.size, stream);
      // The host does part of a pageable copy itself, and that part has to be timed too.
      if (!is_pinned) stream.synchronize();
    });
  }
};

const registration<benchmark> registered(__FILE__);

}  // namespace
}  // namespace bench::cases::host_transfer
