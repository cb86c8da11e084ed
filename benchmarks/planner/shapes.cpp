#include "planner/shapes.hpp"

#include <array>
#include <set>
#include <string>
#include <utility>

#include "versus/gemm/dice.hpp"
#include "versus/gemm/sets.hpp"

namespace bench::gemm {
namespace {

/// From 2^`low` up to 2^`high`.
struct powers {
  int low;
  int high;
};

struct family {
  const char* name;
  powers m;
  powers n;
  powers k;
  powers batch = {0, 1};
  bool is_square = false;
  bool is_aligned = true;
  addend adds = addend::none;
  bool is_fp8 = false;
  /// The layout of one kind of layer, whose weights have round sides. Null draws any.
  const char* layout = nullptr;
};

constexpr std::array<family, 21> families{
    {{"any", {6, 14}, {6, 14}, {6, 14}},
     {"square", {7, 14}, {7, 14}, {7, 14}, {0, 1}, true},
     {"few rows", {0, 5}, {10, 17}, {9, 15}},
     {"skinny", {4, 8}, {9, 16}, {9, 15}},
     {"linear layer", {7, 14}, {10, 16}, {9, 15}},
     {"tall", {10, 20}, {6, 10}, {6, 12}},
     {"deep K", {4, 10}, {4, 10}, {11, 17}},
     {"small", {5, 11}, {5, 11}, {5, 11}},
     {"batched", {5, 11}, {5, 11}, {5, 11}, {1, 9}},
     {"short K", {9, 16}, {9, 14}, {3, 8}},
     {"unaligned", {6, 13}, {6, 13}, {6, 13}, {0, 1}, false, false},
     {"with a beta", {9, 16}, {9, 14}, {8, 14}, {0, 1}, false, true, addend::in_place},
     {"small with a beta", {9, 12}, {9, 12}, {9, 15}, {0, 1}, false, true, addend::in_place},
     {"FP8, few rows", {3, 8}, {10, 17}, {9, 15}, {0, 1}, false, true, addend::none, true},
     {"FP8", {6, 11}, {10, 17}, {9, 15}, {0, 1}, false, true, addend::none, true},
     {"FP8, many rows", {10, 14}, {10, 15}, {9, 15}, {0, 1}, false, true, addend::none, true},
     {"decoding", {3, 7}, {10, 15}, {10, 15}, {0, 1}, false, true, addend::none, false, "rcr"},
     {"prefill", {7, 11}, {10, 15}, {10, 15}, {0, 1}, false, true, addend::none, false, "rcr"},
     {"weight gradient", {11, 16}, {10, 14}, {9, 14}, {0, 1}, false, true, addend::in_place, false, "crr"},
     {"short K with a beta", {9, 16}, {9, 14}, {4, 9}, {0, 1}, false, true, addend::in_place, false, "crr"},
     {"small weight gradient", {9, 13}, {9, 12}, {10, 15}, {0, 1}, false, true, addend::in_place, false, "crr"}}};

/// Each doubling is as likely as another. The result is a multiple of `grain`, or a power of two below it.
std::int64_t draw_size(dice& random, powers range, std::int64_t grain) {
  const std::int64_t least = std::int64_t{1} << (range.low + random.below(range.high - range.low));
  return least + random.below(least) / grain * grain;
}

gemm_case draw_case(dice& random, const family& kind, std::int64_t longest_side) {
  const auto draw = [&](powers range, std::int64_t grain) {
    return 1 + (draw_size(random, range, grain) - 1) % longest_side;
  };
  // Most sides in real work are multiples of a large power of two.
  const std::int64_t grain = kind.layout != nullptr ? random.one_of({256, 512, 1024})
                             : kind.is_aligned      ? random.one_of({8, 32, 64, 128, 256, 1024})
                                                    : random.one_of({1, 2, 4});
  gemm_case drawn{draw(kind.m, grain), draw(kind.n, grain), draw(kind.k, grain)};
  if (kind.is_square) drawn.n = drawn.m;
  drawn.batch = draw(kind.batch, 4);
  drawn.origin = kind.name;

  if (kind.layout != nullptr) {
    drawn.layout = kind.layout;
  } else {
    // The planner sees a column-major C as its transpose, so swapping M and N stands for those layouts.
    drawn.layout = random.one_of(std::array{"rrr", "rcr", "crr", "ccr"});
    if (random.below(3) == 0) std::swap(drawn.m, drawn.n);
  }
  drawn.adds = kind.adds;
  drawn.has_float_output = kind.adds != addend::none && drawn.layout == "crr" && random.below(2) == 0;
  if (kind.is_fp8) {
    drawn = {drawn.m, drawn.n, (drawn.k + 15) / 16 * 16, "rcr", element::e4m3};
    drawn.origin = kind.name;
    drawn.scales = random.one_of(std::array{scaling::tensor, scaling::block});
  }
  return drawn;
}

/// With their transposes.
std::set<std::string> benchmark_shapes() {
  std::set<std::string> shapes;
  for (const std::vector<gemm_case>& set :
       {standard_set(), unaligned_set(), types_set(4096), mixed_set(1), weights_set(1), beta_set(1), fp8_set(1)}) {
    for (const gemm_case& each : set) shapes.insert({each.shape(), gemm_case{each.n, each.m, each.k}.shape()});
  }
  return shapes;
}

}  // namespace

std::vector<gemm_case> draw_shapes(std::uint64_t seed, int count, std::int64_t longest_side) {
  constexpr double most_microseconds = 2000;
  const std::set<std::string> taken = benchmark_shapes();
  dice random(seed);
  std::vector<gemm_case> cases;
  while (static_cast<int>(cases.size()) < count) {
    const family& kind = families.at(cases.size() % families.size());
    const gemm_case drawn = draw_case(random, kind, longest_side);
    if (drawn.is_aligned() != kind.is_aligned || drawn.roofline_microseconds() > most_microseconds) continue;
    if (taken.count(drawn.shape()) == 0) cases.push_back(drawn);
  }
  return cases;
}

}  // namespace bench::gemm
