// gpukit-bench reduce: gpukit beside CUB, and beside the bandwidth of a copy.
#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <gpukit/reduce.hpp>
#include <vector>

#include "harness/random.hpp"
#include "versus/memory/contest.hpp"
#include "versus/memory/copy_ground.hpp"
#include "versus/memory/peers.hpp"
#include "versus/memory/survey.hpp"

namespace bench::memory {
namespace {

using gpukit::row_major;
using gpukit::stream_ref;
using index_type = std::int64_t;

template <class T>
gpukit::device_buffer<T> random_values(std::int64_t count) {
  gpukit::device_buffer<T> values(count);
  const float bound = std::is_integral_v<T> ? 100 : 1;
  fill_uniform(values.data(), count, 2, -bound, bound);
  return values;
}

template <class Vendor>
void compare_size(contest& bench, const rotation& size) {
  const std::int64_t count = size.floats;
  const auto in = random_values<float>(size.all_floats());
  const auto truth = survey(row_major(in.data(), 1, count));
  checked_results<float> out(truth, sum_of);
  const auto check = [&] { return out.are_right(); };
  const auto ours = [&](stream_ref stream, std::int64_t call) {
    gpukit::sum<Vendor>(in.data() + size.offset(call), count, out.data(), stream);
  };
  entry timed{size.name, 4 * count, {"gpukit", ours, check}};
  if constexpr (has_peers) {
    const auto peer = [&, sum = cub_sum(count)](stream_ref stream, std::int64_t call) {
      sum(in.data() + size.offset(call), out.data(), stream);
    };
    timed.peer.emplace("cub::DeviceReduce", peer, check);
  }
  bench.compare_with_peer(timed, [&] { out.poison(); });
}

struct square {
  __device__ float operator()(float value) const { return value * value; }
};

struct greater_of {
  __device__ float operator()(float left, float right) const { return left < right ? right : left; }
};

/// Reductions of `bytes` each, rated against the aligned copy of as many.
template <class Vendor>
class large_reductions {
 public:
  large_reductions(contest& bench, std::int64_t bytes) : bench_(bench), bytes_(bytes), ground_(bytes) {}

  /// maximum and argmin are these same kernels with a comparison turned round, so only float has them too.
  template <class T, class Sum>
  void arrays(const std::string& type) {
    using norm = std::conditional_t<std::is_same_v<T, double>, double, float>;
    const std::int64_t count = bytes_ / std::int64_t{sizeof(T)};
    const auto values = random_values<T>(count);
    const T* const in = values.data();
    const auto whole = survey(row_major(in, 1, count));
    const auto halves = survey(row_major(in, 1, count / 2), count / 2);

    rate<Sum>("sum " + type, whole, sum_of, [=](auto... rest) { gpukit::sum<Vendor>(in, count, rest...); });
    rate<T>("minimum " + type, whole, least_of, [=](auto... rest) { gpukit::minimum<Vendor>(in, count, rest...); });
    rate<index_type>("argmax " + type, whole, place_of_greatest,
                     [=](auto... rest) { gpukit::argmax<Vendor>(in, count, rest...); });
    rate<Sum>("dot " + type, halves, dot_of,
              [=](auto... rest) { gpukit::dot<Vendor>(in, in + count / 2, count / 2, rest...); });
    rate<norm>("relative_error " + type, halves, error_of,
               [=](auto... rest) { gpukit::relative_error<Vendor>(in, in + count / 2, count / 2, rest...); });
    if constexpr (std::is_same_v<T, float> && !is_simulated) {
      rate<T>("maximum float", whole, greatest_of, [=](auto... rest) { gpukit::maximum<Vendor>(in, count, rest...); });
      rate<index_type>("argmin float", whole, place_of_least,
                       [=](auto... rest) { gpukit::argmin<Vendor>(in, count, rest...); });
      rate<T>("reduce float", whole, greatest_of, [=](T* out, stream_ref stream) {
        gpukit::reduce<Vendor>(in, count, out, greater_of{}, -INFINITY, stream);
      });
      rate<T>("transform_reduce float", whole, squares_of, [=](T* out, stream_ref stream) {
        gpukit::transform_reduce<Vendor>(in, count, out, gpukit::op::plus{}, square{}, 0, stream);
      });
    }
  }

  /// Of a row-major matrix with rows of `length`.
  template <class T, bool OfRows>
  void matrix(const std::string& type, std::int64_t length) {
    const std::int64_t count = bytes_ / std::int64_t{sizeof(T)};
    if (length > count) return;
    const std::int64_t rows = gpukit::detail::ceil_div(count, length);
    const auto values = random_values<T>(rows * length);
    const auto view = row_major(values.data(), rows, length);
    const auto sliced = [&] {
      if constexpr (OfRows) {
        return view;
      } else {
        return gpukit::transposed(view);
      }
    }();
    const auto truth = survey(sliced);
    const std::string name = fmt::format(" {} {}x{}", type, rows, length);

    std::function<void(float*, stream_ref)> peer;
    if constexpr (has_peers && OfRows && std::is_same_v<T, float>) {
      peer = [=, sums = cub_row_sums(rows, length)](float* out, stream_ref stream) { sums(view.data, out, stream); };
    }
    rate<float>(
        "sum" + name, truth, sum_of, [=](auto... rest) { gpukit::sum<Vendor>(gpukit::each_row(sliced), rest...); },
        peer);
    if constexpr (!is_simulated) {
      rate<index_type>("argmax" + name, truth, place_of_greatest,
                       [=](auto... rest) { gpukit::argmax<Vendor>(gpukit::each_row(sliced), rest...); });
    }
  }

 private:
  template <class Out>
  using reduction = std::function<void(Out*, stream_ref)>;

  template <class Out>
  void rate(const std::string& name, const std::vector<facts<double>>& truth, question ask, const reduction<Out>& ours,
            const reduction<Out>& peer = {}) {
    checked_results<Out> out(truth, ask);
    const auto check = [&] { return out.are_right(); };
    entry rated{name,
                bytes_ + static_cast<std::int64_t>(truth.size() * sizeof(Out)),
                {"gpukit", [&](stream_ref stream) { ours(out.data(), stream); }, check}};
    if (peer) {
      rated.peer.emplace("cub::DeviceSegmentedReduce", [&](stream_ref stream) { peer(out.data(), stream); }, check);
    }
    bench_.rate(rated, aligned_copy<Vendor>(ground_, bytes_));
  }

  contest& bench_;
  std::int64_t bytes_;
  copy_ground ground_;
};

/// The simulator is built for five vendors, so it has floats alone.
template <class Vendor>
void rate_types(large_reductions<Vendor>& reductions) {
  reductions.template arrays<float, float>("float");
  if constexpr (!is_simulated) {
    reductions.template arrays<gpukit::half, float>("half");
    reductions.template arrays<gpukit::bfloat16, float>("bfloat16");
    if constexpr (Vendor::has_fp64) reductions.template arrays<double, double>("double");
    reductions.template arrays<std::int8_t, std::int64_t>("int8");
    reductions.template arrays<std::int16_t, std::int64_t>("int16");
    reductions.template arrays<std::int32_t, std::int64_t>("int32");
    reductions.template arrays<std::int64_t, std::int64_t>("int64");
  }
}

template <bool OfRows, class Vendor>
void rate_matrices(large_reductions<Vendor>& reductions) {
  for (const int length : {32, 33, 64, 100, 256, 1001, 4096, 50257, 1 << 16, 1 << 20}) {
    reductions.template matrix<float, OfRows>("float", length);
  }
  if constexpr (!is_simulated) {
    for (const int length : {32, 33, 256, 4096, 50257, 1 << 20}) {
      reductions.template matrix<gpukit::half, OfRows>("half", length);
    }
  }
}

class reduce_command : public command_of_sets<reduce_command> {
 public:
  static std::vector<std::string> set_names() { return {"sizes", "types", "rows", "columns"}; }

  template <class Vendor>
  void run_sets(contest& bench) const {
    if (wants("sizes")) {
      for (const rotation& size : sizes()) compare_size<Vendor>(bench, size);
      bench.present_comparisons(fmt::format("Sum; the peer is {}", has_peers ? "cub::DeviceReduce" : "absent"));
    }
    large_reductions<Vendor> reductions(bench, bytes());
    if (wants("types")) {
      rate_types(reductions);
      bench.present_rates("Whole arrays", "types");
    }
    if (wants("rows")) {
      rate_matrices<true>(reductions);
      bench.present_rates("Each row of a row-major matrix", "rows");
    }
    if (wants("columns")) {
      rate_matrices<false>(reductions);
      bench.present_rates("Each column of a row-major matrix", "columns");
    }
  }
};

const registration<reduce_command> registered("reduce", "Check and time reductions beside CUB and a copy");

}  // namespace
}  // namespace bench::memory
