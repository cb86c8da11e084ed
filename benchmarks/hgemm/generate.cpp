// gpukit-bench hgemm generate: the contest's matrices, bit for bit as NumPy makes them.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <optional>
#include <random>

#include "harness/command.hpp"
#include "harness/output.hpp"
#include "harness/require.hpp"
#include "harness/stop_signals.hpp"
#include "hgemm/case_files.hpp"
#include "versus/gemm/sets.hpp"

namespace bench::hgemm {
namespace {

/// `numpy.random.seed(seed)`, then `uniform(0, 1).astype(float16)`, as the halves' bits.
class numpy_uniform {
 public:
  explicit numpy_uniform(std::uint32_t seed) : twister_(seed) {}

  std::uint16_t next() {
    const std::uint64_t high = twister_() >> 5;
    const std::uint64_t low = twister_() >> 6;
    return to_half(high << 26 | low);
  }

 private:
  /// Rounds `numerator` / 2^53 to nearest, ties to even. Going through float would round twice.
  static std::uint16_t to_half(std::uint64_t numerator) {
    constexpr int subnormal_shift = 53 - 24;
    constexpr int significant_bits = 11;
    const int shift = std::max(64 - __builtin_clzll(numerator | 1) - significant_bits, subnormal_shift);
    const std::uint64_t just_under_half = (std::uint64_t{1} << (shift - 1)) - 1;
    const std::uint64_t significand = (numerator + just_under_half + (numerator >> shift & 1)) >> shift;
    // The significand's leading bit, and any carry out of it, count up the exponent.
    return static_cast<std::uint16_t>(((shift - subnormal_shift) << 10) + significand);
  }

  std::mt19937 twister_;
};

void write_matrix(const draft& to, matrix_size size, std::uint32_t seed, std::atomic<std::int64_t>& written) {
  to.write_with([&](std::FILE* file) {
    if (std::fwrite(format_header(size).data(), header_bytes, 1, file) != 1) return false;
    numpy_uniform values(seed);
    std::vector<std::uint16_t> piece;
    for (std::int64_t left = size.elements(); left > 0; left -= static_cast<std::int64_t>(piece.size())) {
      if (caught_signal != 0) break;
      piece.resize(std::min<std::int64_t>(left, 1 << 17));
      for (std::uint16_t& value : piece) value = values.next();
      if (std::fwrite(piece.data(), element_bytes, piece.size(), file) != piece.size()) return false;
      written += static_cast<std::int64_t>(piece.size());
    }
    return true;
  });
}

struct wanted_case {
  std::string folder;
  matrix_size a;
  matrix_size b;
};

wanted_case make_wanted(std::string folder, const gemm::gemm_case& shape) {
  const auto size = [](std::int64_t rows, std::int64_t columns) {
    const matrix_size made{static_cast<std::int32_t>(rows), static_cast<std::int32_t>(columns)};
    require(!made.is_absurd(), "{} x {} is too large for any device", rows, columns);
    return made;
  };
  return {std::move(folder), size(shape.m, shape.k), size(shape.k, shape.n)};
}

/// Neither file is replaced until both are written, so that a failure leaves no new A beside an old B.
void generate(const wanted_case& wanted) {
  const draft a_file(output(in_output_folder(wanted.folder, a_file_name)).path());
  const draft b_file(output(in_output_folder(wanted.folder, b_file_name)).path());
  const std::uintmax_t bytes = wanted.a.file_bytes() + wanted.b.file_bytes();
  const std::uintmax_t room = std::filesystem::space(wanted.folder).available;
  require(bytes <= room, "{} takes {} bytes, but its disk has room for {}", wanted.folder, bytes, room);

  // Each matrix is one sequence, so two threads are all that can help.
  std::atomic<std::int64_t> written = 0;
  const auto start = [&](const draft& to, matrix_size size, std::uint32_t seed) {
    return std::async(std::launch::async, write_matrix, std::cref(to), size, seed, std::ref(written));
  };
  std::future<void> matrices[] = {start(a_file, wanted.a, 42), start(b_file, wanted.b, 43)};
  for (std::future<void>& matrix : matrices) {
    while (matrix.wait_for(std::chrono::seconds(2)) == std::future_status::timeout) {
      fmt::print("  {}%\n", 100 * written / (wanted.a.elements() + wanted.b.elements()));
    }
    matrix.get();
  }
  throw_if_interrupted();
  a_file.publish();
  b_file.publish();
}

class generate_command : public command {
  void declare(option_list& options) override {
    options.number("--case", cases_, "Numbers from 1 to 10; all ten if not given",
                   {1, static_cast<std::int64_t>(shapes_.size())});
    options.number("--M", m_, "Rows of A. With --N and --K, one case of your own", {1});
    options.number("--N", n_, "Columns of B", {1});
    options.number("--K", k_, "Columns of A and rows of B", {1});
    options.text("-o,--outdir", outdir_,
                 "Gets a folder for each case (data/input), or with --M the two files (data/input/matrix_case)");
  }

  [[nodiscard]] bool needs_device() const override { return false; }

  bool run(report& results) override {
    const std::vector<wanted_case> cases = m_ || n_ || k_ ? std::vector{own_case()} : contest_cases();
    catch_stop_signals();
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const auto& [folder, a, b] = cases[index];
      fmt::print("[{}/{}] {}: A is {} x {}, B is {} x {}\n", index + 1, cases.size(), folder, a.rows, a.columns, b.rows,
                 b.columns);
      generate(cases[index]);
      results.results.push_back({{"folder", folder}, {"m", a.rows}, {"n", b.columns}, {"k", a.columns}});
    }
    fmt::print("Done.\n");
    return true;
  }

  [[nodiscard]] wanted_case own_case() const {
    require(m_ && n_ && k_, "give all of --M, --N and --K, or none");
    require(cases_.empty(), "give --case or --M, --N and --K, not both");
    return make_wanted(outdir_.empty() ? "data/input/matrix_case" : outdir_, {*m_, *n_, *k_});
  }

  [[nodiscard]] std::vector<wanted_case> contest_cases() const {
    const std::filesystem::path root = outdir_.empty() ? "data/input" : outdir_;
    std::vector<wanted_case> chosen;
    const auto add = [&](std::size_t number) {
      const gemm::gemm_case& shape = shapes_[number - 1];
      chosen.push_back(make_wanted(root / fmt::format("Case{}_{}", number, shape.shape()), shape));
    };
    for (const int number : cases_) add(number);
    for (std::size_t number = 1; cases_.empty() && number <= shapes_.size(); ++number) add(number);
    return chosen;
  }

  std::vector<gemm::gemm_case> shapes_ = gemm::standard_set();
  std::vector<int> cases_;
  std::optional<int> m_;
  std::optional<int> n_;
  std::optional<int> k_;
  std::string outdir_;
};

const registration<generate_command> registered("hgemm generate", "Write the contest's matrices");

}  // namespace
}  // namespace bench::hgemm
