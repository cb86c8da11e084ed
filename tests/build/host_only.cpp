// What a host compiler gets on the real runtime: traits, buffers, views and timers.
#include <gpukit/gpukit.hpp>
#include <vector>

int main() {
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  gpukit::milliseconds elapsed;
  gpukit::device_buffer<float> buffer;
  {
    const gpukit::scoped_timer timer(elapsed);
    buffer = gpukit::device_buffer<float>(values);
  }
  const auto view = gpukit::row_major(buffer.data(), 2, 3);
  gpukit::check_traits<gpukit::vendor::native>();
  return buffer.to_vector() == values && view.offset(1, 2) == 5 && elapsed.count() >= 0 ? 0 : 1;
}
