// gpukit-bench copy: gpukit beside cudaMemcpyAsync, cudaMemcpy2DAsync and cublasSgeam.
#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <utility>

#include "versus/memory/contest.hpp"
#include "versus/memory/copy_ground.hpp"
#include "versus/memory/peers.hpp"
#include "versus/memory/quantized.hpp"

namespace bench::memory {
namespace {

using gpukit::row_major;
using gpukit::stream_ref;
using byte = std::uint8_t;

constexpr const char* runtime_copy_name = has_peers ? "cudaMemcpyAsync" : "the runtime's copy";

void runtime_copy(const void* from, void* to, std::int64_t bytes, stream_ref stream) {
  gpukit::detail::check(gpukit::detail::api::copy_bytes(to, from, bytes, stream.get()), runtime_copy_name);
}

template <class Vendor>
void compare_size(contest& bench, const rotation& size) {
  const std::int64_t count = size.floats;
  copy_ground ground(4 * size.all_floats());
  const auto* const from = ground.from<float>();
  auto* const to = ground.to<float>();
  const auto ours = [=](stream_ref stream, std::int64_t call) {
    gpukit::copy<Vendor>(from + size.offset(call), count, to + size.offset(call), stream);
  };
  const auto peer = [=](stream_ref stream, std::int64_t call) {
    runtime_copy(from + size.offset(call), to + size.offset(call), 4 * count, stream);
  };
  const auto check = ground.check(row_major(from, 1, count), row_major(to, 1, count));
  entry timed{size.name, 8 * count, {"gpukit", ours, check}};
  if (!is_simulated) timed.peer.emplace(runtime_copy_name, peer, check);
  bench.compare_with_peer(timed, [&] { ground.poison(); });
}

/// Copies of `bytes` each, rated against the aligned copy of as many.
template <class Vendor>
class large_copies {
 public:
  large_copies(contest& bench, std::int64_t bytes) : bench_(bench), bytes_(bytes), ground_(2 * bytes + 4096) {}

  void misaligned(int from_offset, int to_offset) {
    const auto from = row_major(ground_.from<byte>() + from_offset, 1, bytes_);
    const auto to = row_major(ground_.to<byte>() + to_offset, 1, bytes_);
    rate(fmt::format("from +{}, to +{} bytes", from_offset, to_offset), from, to, runtime_copy_name,
         [=](stream_ref stream) { runtime_copy(from.data, to.data, from.columns, stream); });
  }

  /// The pitch is twice the width, on both sides or only in the source.
  void pitched(std::int64_t width, bool packs = false) {
    if (width > bytes_) return;
    const auto from = row_major(ground_.from<byte>(), bytes_ / width, width, 2 * width);
    const auto to = row_major(ground_.to<byte>(), bytes_ / width, width, packs ? width : 2 * width);
    std::function<void(stream_ref)> peer;
    if constexpr (has_peers) peer = [=](stream_ref stream) { runtime_copy_2d(from, to, stream); };
    rate(fmt::format("rows of {} bytes{}", width, packs ? ", to packed" : ""), from, to, "cudaMemcpy2DAsync", peer);
  }

  template <class From, class To>
  void transposed(const char* types, std::int64_t rows) {
    const std::int64_t columns = (bytes_ / std::int64_t{sizeof(From)} - 1) / rows + 1;
    if (rows * columns * std::int64_t{sizeof(From)} > 2 * bytes_) return;
    const auto from = row_major(ground_.from<From>(), rows, columns);
    const auto to = gpukit::col_major(ground_.to<To>(), rows, columns);
    std::function<void(stream_ref)> peer;
    if constexpr (has_peers && std::is_same_v<To, float>) {
      peer = [=, call = cublas_transpose(rows, columns)](stream_ref stream) { call(from.data, to.data, stream); };
    }
    rate(fmt::format("{} {}x{}", types, rows, columns), from, to, "cublasSgeam", peer);
  }

  void converted() {
    rate("float to half", row_major(ground_.from<float>(), 1, bytes_ / 4),
         row_major(ground_.to<gpukit::half>(), 1, bytes_ / 4), "", {});
  }

  /// The square has as many elements as the other copies have floats.
  void quantized() {
    quantize_ground square(gpukit::detail::round_up(std::llround(std::sqrt(bytes_ / 4)), 128));
    const auto rate_of = [&](const entry& rated) { bench_.rate(rated, aligned_copy<Vendor>(ground_, bytes_)); };
    for (const auto& [name, block] : {std::pair{"per 1x128", gpukit::scale_block{1, 128}},
                                      {"per 128x128", {128, 128}},
                                      {"per row", {1, 0}},
                                      {"per tensor", {0, 0}}}) {
      rate_of(square.entry_for<Vendor, gpukit::layout::row_major>(name, block));
    }
    for (const auto& [name, block] :
         {std::pair{"per 128x1, transposed", gpukit::scale_block{128, 1}}, {"per 128x128, transposed", {128, 128}}}) {
      rate_of(square.entry_for<Vendor, gpukit::layout::col_major>(name, block));
    }
  }

 private:
  template <class From, class To>
  void rate(const std::string& name, From from, To to, const char* peer_name,
            const std::function<void(stream_ref)>& peer) {
    entry rated = copy_entry<Vendor>(name, ground_, from, to);
    if (!is_simulated && peer) rated.peer.emplace(peer_name, peer, rated.ours.check);
    bench_.rate(rated, aligned_copy<Vendor>(ground_, bytes_));
  }

  contest& bench_;
  std::int64_t bytes_;
  copy_ground ground_;
};

class copy_command : public command_of_sets<copy_command> {
 public:
  static std::vector<std::string> set_names() { return {"sizes", "misaligned", "pitched", "transposed", "quantized"}; }

  template <class Vendor>
  void run_sets(contest& bench) const {
    if (wants("sizes")) {
      for (const rotation& size : sizes()) compare_size<Vendor>(bench, size);
      bench.present_comparisons(
          fmt::format("Aligned copy; the peer is {}", is_simulated ? "absent" : runtime_copy_name));
    }
    large_copies<Vendor> copies(bench, bytes());
    if (wants("misaligned")) {
      for (const auto& [from, to] : {std::pair{1, 0}, {0, 1}, {1, 1}, {4, 0}, {2, 8}, {13, 6}}) {
        copies.misaligned(from, to);
      }
      bench.present_rates("Misaligned copies", "misaligned");
    }
    if (wants("pitched")) {
      for (const int width : {256, 288, 512, 1024, 4096, 65536}) copies.pitched(width);
      bench.present_rates("Pitched copies of whole 32-byte sectors; the pitch is twice the width", "pitched");
      for (const int width : {257, 264, 400, 1000, 2000, 4001, 64002}) copies.pitched(width);
      for (const int width : {264, 1000}) copies.pitched(width, true);
      bench.present_rates("Pitched copies whose rows end inside a sector", "ragged");
    }
    if (wants("transposed")) {
      for (const int rows : {256, 8192, 8191, 10000, 1 << 18}) {
        copies.template transposed<float, float>("float", rows);
        copies.template transposed<std::uint16_t, std::uint16_t>("2-byte", rows);
        copies.template transposed<byte, byte>("1-byte", rows);
      }
      copies.template transposed<float, gpukit::half>("float to half", 8192);
      copies.converted();
      bench.present_rates("Transposing and converting copies", "transposed");
    }
    if (wants("quantized")) {
      copies.quantized();
      bench.present_rates("quantize, from row-major bfloat16 to e4m3", "quantized");
    }
  }
};

const registration<copy_command> registered("copy", "Check and time copies beside the runtime's and cuBLAS's");

}  // namespace
}  // namespace bench::memory
