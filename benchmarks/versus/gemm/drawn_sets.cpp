// The seeded sets. They judge the planner on shapes that nobody tuned for, so they must not change to suit a result.
#include <array>
#include <set>
#include <utility>

#include "versus/gemm/dice.hpp"
#include "versus/gemm/sets.hpp"

namespace bench::gemm {
namespace {

struct language_model {
  const char* name;
  std::int64_t hidden;
  /// Keys and values together.
  std::int64_t key_value;
  std::int64_t feed_forward;
  bool is_gated;
  /// Padded to a multiple of 64.
  std::int64_t vocabulary;
};

constexpr std::array<language_model, 8> models{{{"GPT-2", 768, 1536, 3072, false, 50304},
                                                {"BERT large", 1024, 2048, 4096, false, 30528},
                                                {"Llama 3.2 1B", 2048, 1024, 8192, true, 128256},
                                                {"Phi-3 mini", 3072, 6144, 8192, true, 32064},
                                                {"Qwen2 7B", 3584, 1024, 18944, true, 152064},
                                                {"Llama 2 7B", 4096, 8192, 11008, true, 32000},
                                                {"Llama 3 8B", 4096, 2048, 14336, true, 128256},
                                                {"Llama 3 70B", 8192, 2048, 28672, true, 128256}}};

/// N and K.
constexpr std::array<std::array<std::int64_t, 2>, 8> model_weights{
    {{6144, 4096}, {4096, 4096}, {28672, 4096}, {4096, 14336}, {2112, 7168}, {1280, 8192}, {7168, 2048}, {2048, 1024}}};

gemm_case draw_layer(dice& random, std::int64_t tokens, const char* phase) {
  struct layer {
    const char* name;
    std::int64_t outputs;
    std::int64_t inputs;
  };
  const language_model model = random.one_of(models);
  const layer chosen =
      random.one_of(std::array<layer, 5>{{{"QKV", model.hidden + model.key_value, model.hidden},
                                          {"attention output", model.hidden, model.hidden},
                                          {"up", model.feed_forward * (model.is_gated ? 2 : 1), model.hidden},
                                          {"down", model.hidden, model.feed_forward},
                                          {"logits", model.vocabulary, model.hidden}}});
  gemm_case drawn{tokens, chosen.outputs, chosen.inputs};
  drawn.origin = std::string(phase) + ", " + model.name + " " + chosen.name;
  return drawn;
}

gemm_case draw_decode(dice& random) { return draw_layer(random, random.one_of({1, 2, 4, 8, 16, 32, 64}), "decode"); }

gemm_case draw_prefill(dice& random) {
  return draw_layer(random, random.one_of({128, 256, 384, 512, 1024, 1536, 2048, 4096, 8192}), "prefill");
}

/// A layer of ResNet or VGG: one row for each output pixel, one column for each filter.
gemm_case draw_convolution(dice& random) {
  struct convolution {
    std::int64_t image_side;
    std::int64_t channels;
    std::int64_t filters;
    std::int64_t window_side;
  };
  constexpr std::array<convolution, 14> layers{{{112, 64, 128, 3},
                                                {56, 64, 64, 3},
                                                {56, 64, 256, 1},
                                                {56, 256, 64, 1},
                                                {56, 256, 256, 3},
                                                {28, 128, 128, 3},
                                                {28, 128, 512, 1},
                                                {28, 512, 128, 1},
                                                {28, 512, 512, 3},
                                                {14, 256, 256, 3},
                                                {14, 256, 1024, 1},
                                                {14, 1024, 256, 1},
                                                {7, 512, 512, 3},
                                                {7, 512, 2048, 1}}};
  const convolution layer = random.one_of(layers);
  const std::int64_t images = random.one_of({1, 8, 16, 32, 64, 128, 256});
  gemm_case drawn{images * layer.image_side * layer.image_side, layer.filters,
                  layer.channels * layer.window_side * layer.window_side};
  drawn.origin = "convolution";
  return drawn;
}

gemm_case draw_any_size(dice& random) {
  gemm_case drawn{random.side(6, 14), random.side(6, 14), random.side(6, 14)};
  drawn.origin = "random";
  return drawn;
}

}  // namespace

std::vector<gemm_case> mixed_set(std::uint64_t seed) {
  struct third {
    const char* name;
    double least_microseconds;
    double most_microseconds;
  };
  constexpr std::array<third, 3> thirds{
      {{"under 20 us", 0, 20}, {"20 to 200 us", 20, 200}, {"over 200 us", 200, 3000}}};
  constexpr std::array families{draw_decode, draw_prefill, draw_convolution, draw_any_size};
  constexpr std::array layouts{"rrr", "rcr", "crr", "ccr", "rrc", "rcc", "crc", "ccc"};
  constexpr int cases_in_a_third = 34;

  dice random(seed);
  std::vector<gemm_case> cases;
  std::set<std::string> shapes;
  for (const third& range : thirds) {
    for (int found = 0; found < cases_in_a_third;) {
      gemm_case drawn = families.at(cases.size() % families.size())(random);
      drawn.layout = random.one_of(layouts);
      drawn.group = range.name;
      const double time = drawn.roofline_microseconds();
      if (time < range.least_microseconds || time >= range.most_microseconds || !drawn.is_aligned()) continue;
      if (!shapes.insert(drawn.shape()).second) continue;
      cases.push_back(drawn);
      ++found;
    }
  }
  return cases;
}

std::vector<gemm_case> beta_set(std::uint64_t seed) {
  std::vector<gemm_case> shapes{{2048, 4096, 4096}, {4096, 4096, 4096}, {4096, 7168, 2048},
                                {8192, 8192, 512},  {8192, 8192, 8192}, {4096, 4096, 14336}};
  dice random(seed);
  std::set<std::string> seen;
  while (seen.size() < 10) {
    const gemm_case layer = draw_layer(random, random.one_of({1024, 2048, 4096, 8192, 16384}), "weight gradient");
    gemm_case gradient{layer.n, layer.k, layer.m, "crr"};
    gradient.origin = layer.origin;
    if (gradient.roofline_microseconds() < 3000 && seen.insert(gradient.shape()).second) shapes.push_back(gradient);
  }
  std::vector<gemm_case> cases;
  for (const bool has_float_output : {false, true}) {
    for (gemm_case each : shapes) {
      each.adds = addend::in_place;
      each.has_float_output = has_float_output;
      each.group = has_float_output ? "float C" : "half C";
      if (has_float_output) each.layout = "crr";
      cases.push_back(each);
    }
  }
  return cases;
}

std::vector<gemm_case> swiglu_set(std::uint64_t seed) {
  dice random(seed);
  std::vector<gemm_case> cases;
  for (std::int64_t tokens = 16; tokens <= 8192; tokens *= 2) {
    for (std::set<std::string> seen; seen.size() < 2;) {
      const language_model model = random.one_of(models);
      if (model.hidden < 1024 || !seen.insert(model.name).second) continue;
      cases.push_back(
          {tokens, model.feed_forward, model.hidden, "rcr", element::half, 1, fusion::swiglu, {}, {}, model.name});
    }
  }
  return cases;
}

std::vector<gemm_case> weights_set(std::uint64_t seed) {
  std::vector<gemm_case> cases;
  for (const std::int64_t m : {1, 16, 64, 256, 1024}) {
    for (const auto& [n, k] : model_weights) {
      cases.push_back({m, n, k, "rcr", element::half, 1, fusion::none, {}, "M = " + std::to_string(m)});
    }
  }
  dice random(seed);
  for (std::set<std::string> seen; seen.size() < 16;) {
    gemm_case layer = draw_decode(random);
    layer.layout = "rcr";
    layer.group = "drawn";
    if (seen.insert(layer.shape()).second) cases.push_back(layer);
  }
  return cases;
}

std::vector<gemm_case> fp8_set(std::uint64_t seed) {
  std::vector<gemm_case> cases;
  const auto add = [&](const char* group, const gemm_case& shape) {
    cases.push_back({shape.m, shape.n, shape.k, "rcr", element::e4m3, 1, fusion::none, {}, group, shape.origin});
  };
  for (const gemm_case& shape : std::vector<gemm_case>{{16, 4096, 14336},
                                                       {64, 7168, 2048},
                                                       {128, 24576, 1536},
                                                       {2048, 4096, 4096},
                                                       {4096, 4096, 4096},
                                                       {4096, 7168, 2048},
                                                       {4096, 4096, 14336},
                                                       {8192, 8192, 512},
                                                       {8192, 8192, 8192}}) {
    add("fixed", shape);
  }
  for (const std::int64_t m : {16, 128, 4096}) {
    for (const auto& [n, k] : model_weights) add("weights", {m, n, k});
  }
  dice random(seed);
  for (std::set<std::string> seen; seen.size() < 12;) {
    const std::int64_t tokens = std::array{16, 128, 4096}.at(seen.size() / 4) * random.one_of({1, 2, 3}) / 2;
    const gemm_case layer = draw_layer(random, tokens, "drawn");
    if (layer.roofline_microseconds() < 2000 && seen.insert(layer.shape()).second) add("drawn", layer);
  }
  return cases;
}

}  // namespace bench::gemm
