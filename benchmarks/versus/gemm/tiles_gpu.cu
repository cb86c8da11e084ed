// gpukit-bench tiles: what a user's GEMM from the public tiles reaches, beside gpukit::gemm.
#include <fmt/core.h>

#include <gpukit/measure.hpp>

#include "harness/command.hpp"
#include "versus/gemm/peer.hpp"
#include "versus/gemm/subject.hpp"
#include "versus/gemm/tile_gemm_example.hpp"

namespace bench::gemm {
namespace {

class tiles_command : public command {
  void declare(option_list& options) override { options.text("--shape", shapes_, "MxNxK, once or more"); }

  bool run(report& results) override {
    const gpukit::stream stream;
    const std::unique_ptr<peer_library> library = open_peers(stream);
    bool is_right = true;
    for (const std::string& shape : shapes_) {
      gemm_data data(parse_shape(shape), stream);
      library->compute_reference(data);
      for (const auto mode : {gpukit::timing_mode::stream, gpukit::timing_mode::single}) {
        is_right &= race(data, mode, results);
      }
    }
    return is_right;
  }

  static bool race(gemm_data& data, gpukit::timing_mode mode, report& results) {
    const gemm_case& problem = data.problem();
    const subject library = half_subject(problem, data.for_call(0), data.stream());
    const auto with_gemm = [&](gpukit::stream_ref, std::int64_t call) { library.enqueue(data.for_call(call), {}); };
    const auto with_tiles = [&](gpukit::stream_ref stream, std::int64_t call) {
      const operands on = data.for_call(call);
      tile::launch<tile_gemm>(stream, gpukit::row_major(static_cast<const half*>(on.a), problem.m, problem.k),
                              gpukit::row_major(static_cast<const half*>(on.b), problem.k, problem.n),
                              gpukit::row_major(static_cast<half*>(on.c), problem.m, problem.n));
    };
    const auto check = [&] { return data.take_error() <= data.tolerance(); };
    const gpukit::comparison times =
        gpukit::compare({{"gemm", with_gemm, check}, {"tile_gemm", with_tiles, check}},
                        gpukit::measure_options(data.stream()).mode(mode).precision(0.005));
    if (!times[0].has_time() || !times[1].has_time()) {
      fmt::print("{:20} a wrong result\n", problem.shape());
      return false;
    }
    const auto teraflops = [&](int index) { return problem.flops() / times[index].median.count() * 1e-9; };
    fmt::print("{:20} {:7} gemm {:4.0f} TFLOP/s, tile_gemm {:4.0f}, ratio {:.3f}\n", problem.shape(), name_of(mode),
               teraflops(0), teraflops(1), times.ratio().value);
    results.results.push_back({{"shape", problem.shape()},
                               {"mode", name_of(mode)},
                               {"gemm_teraflops", teraflops(0)},
                               {"tile_gemm_teraflops", teraflops(1)},
                               {"ratio", times.ratio().value}});
    return true;
  }

  std::vector<std::string> shapes_{"4096x4096x4096", "8192x8192x8192"};
};

const registration<tiles_command> registered("tiles", "Race examples/tile_gemm.cu against gpukit::gemm");

}  // namespace
}  // namespace bench::gemm
