// Every call of the host, on a user's own types. It is compiled and never run.
#include <gpukit/gpukit.hpp>

#include "in_kernel.cu"  // NOLINT(bugprone-suspicious-include)

namespace user {

struct counting {
  using value_type = int;
  using difference_type = std::int64_t;
  using pointer = const int*;
  using reference = int;
  using iterator_category = std::random_access_iterator_tag;

  __device__ int operator[](std::int64_t index) const { return static_cast<int>(from + index); }
  __device__ counting operator+(std::int64_t distance) const { return {from + distance}; }

  std::int64_t from;
};

struct as_pair {
  __device__ pair operator()(int value) const { return {static_cast<float>(value), 1}; }
};

struct halving {
  __device__ float operator()(float value, gpukit::position /*at*/) const { return value / 2; }
};

struct product {
  __device__ float operator()(float gate, float up) const { return gate * up; }
};

struct idle {
  void operator()(gpukit::stream_ref /*stream*/) const {}
};

void every_host_call(pair* pairs, gpukit::half* halves, float* floats, std::int64_t* index);
void every_host_call(pair* pairs, gpukit::half* halves, float* floats, std::int64_t* index) {
  gpukit::device_buffer<pair> buffer(std::vector<pair>(4));
  buffer.assign(buffer.to_vector());
  gpukit::mapped_buffer<pair> mapped(1);
  gpukit::check_traits<card>();
  gpukit::launch<card>(every_kernel_call, {1, 128}, mapped.device_data(), nullptr, halves, floats);

  const auto rows = gpukit::batched(gpukit::row_major(pairs, 8, 8), 2, 64);
  gpukit::copy<card>(pairs, 4, buffer.data());
  gpukit::copy<card>(rows, gpukit::transposed(rows));
  gpukit::copy<card>(halves, 4, floats);
  gpukit::fill<card>(rows, pair{});

  gpukit::reduce<card>(pairs, 4, pairs, add_pairs{}, pair{}, gpukit::reduce_options().scratch(buffer));
  gpukit::reduce<card>(gpukit::each_row(rows), pairs, add_pairs{}, pair{});
  gpukit::reduce<card>(gpukit::each_column(rows), pairs, add_pairs{}, pair{});
  gpukit::transform_reduce<card>(counting{}, 4, pairs, add_pairs{}, as_pair{}, pair{});
  gpukit::argmax<card>(counting{}, 4, index);
  gpukit::dot<card>(counting{}, floats, 4, floats);
  gpukit::relative_error<card>(halves, halves, 4, floats);

  const auto square = gpukit::row_major(halves, 8, 8);
  const auto options =
      gpukit::gemm_options().epilogue(gpukit::op::chain(gpukit::op::bias(floats), halving{}, gpukit::op::gelu{}));
  gpukit::gemm<card>(square, square, square, options.plan(gpukit::plan_gemm<card>(square, square, square, options)));
  gpukit::gemm<card>(1, square, gpukit::gated(square, square, product{}), 1, square, square);

  const auto narrow = gpukit::scaled(gpukit::row_major(reinterpret_cast<gpukit::float8_e4m3*>(index), 8, 8),
                                     gpukit::row_major(floats, 8, 1), {1, 128});
  gpukit::quantize<card>(square, narrow);
  gpukit::copy<card>(narrow, square);
  gpukit::gemm<card>(narrow, gpukit::transposed(narrow), square, gpukit::gemm_options().fast_accumulation());

  static_cast<void>(gpukit::measure<card>(idle{}, gpukit::measure_options().set_up(idle{})));
  static_cast<void>(gpukit::compare<card>(idle{}, idle{}, idle{}).ratio());
}

}  // namespace user
