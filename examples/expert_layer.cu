// A mixture-of-experts layer in two calls. The first gathers each expert's tokens and applies SwiGLU. The second
// projects back down, and weights each row by the router's score. No token is copied, and no expert is padded.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <gpukit/gemm.hpp>
#include <random>
#include <vector>

using gpukit::bfloat16;

constexpr int tokens = 100;
constexpr int experts = 6;
constexpr int width = 64;
constexpr int hidden = 96;

/// A router's choices, sorted by expert. Row r is for token `token[r]`, and expert e has the rows up to `ends[e]`.
struct routes {
  std::vector<std::int32_t> token;
  std::vector<float> score;
  std::vector<std::int32_t> ends;
};

/// The weights are those of linear layers: [experts, outputs, inputs].
struct layer {
  std::vector<bfloat16> gate;
  std::vector<bfloat16> up;
  std::vector<bfloat16> down;
};

struct times_score {
  __device__ float operator()(float sum, gpukit::position at) const { return sum * score[at.row]; }

  const float* score;
};

std::vector<bfloat16> on_device(const std::vector<bfloat16>& input, const layer& given, const routes& chosen) {
  const auto rows = static_cast<std::int64_t>(chosen.token.size());
  const gpukit::device_buffer<bfloat16> x(input);
  const gpukit::device_buffer<bfloat16> gate(given.gate);
  const gpukit::device_buffer<bfloat16> up(given.up);
  const gpukit::device_buffer<bfloat16> down(given.down);
  const gpukit::device_buffer<std::int32_t> token(chosen.token);
  const gpukit::device_buffer<std::int32_t> ends(chosen.ends);
  const gpukit::device_buffer<float> score(chosen.score);
  gpukit::device_buffer<bfloat16> h(rows * hidden);
  gpukit::device_buffer<bfloat16> y(rows * width);

  const auto by_expert = [&](auto view) { return gpukit::grouped(view, ends.data(), experts); };
  const auto weights = [](const auto& values, int inputs, int outputs) {
    return gpukit::batched(gpukit::col_major(values.data(), inputs, outputs), experts, inputs * outputs);
  };
  const auto activations = gpukit::row_major(h.data(), rows, hidden);
  gpukit::gemm(by_expert(gpukit::gathered(gpukit::row_major(x.data(), tokens, width), token.data(), rows)),
               gpukit::gated(weights(gate, width, hidden), weights(up, width, hidden)), activations);
  gpukit::gemm(by_expert(activations), weights(down, hidden, width), gpukit::row_major(y.data(), rows, width),
               gpukit::gemm_options().epilogue(times_score{score.data()}));
  return y.to_vector();
}

float dot(const bfloat16* left, const bfloat16* right, int length) {
  float sum = 0;
  for (int index = 0; index < length; ++index) sum += float{left[index]} * float{right[index]};
  return sum;
}

std::vector<float> in_a_loop(const std::vector<bfloat16>& x, const layer& given, const routes& chosen) {
  std::vector<float> y;
  for (int expert = 0, row = 0; expert < experts; ++expert) {
    for (; row < chosen.ends[expert]; ++row) {
      const bfloat16* const input = &x[chosen.token[row] * width];
      std::vector<bfloat16> h;
      for (int unit = expert * hidden; unit < (expert + 1) * hidden; ++unit) {
        const float gate = dot(input, &given.gate[unit * width], width);
        h.emplace_back(gate / (1 + std::exp(-gate)) * dot(input, &given.up[unit * width], width));
      }
      for (int unit = expert * width; unit < (expert + 1) * width; ++unit) {
        y.push_back(chosen.score[row] * dot(h.data(), &given.down[unit * hidden], hidden));
      }
    }
  }
  return y;
}

int main() try {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(0, 1);
  const auto numbers = [&](int count) {
    std::vector<bfloat16> values(count);
    for (bfloat16& value : values) value = bfloat16(uniform(random) - 0.5F);
    return values;
  };
  const auto x = numbers(tokens * width);
  const layer given{numbers(experts * hidden * width), numbers(experts * hidden * width),
                    numbers(experts * width * hidden)};

  // The first expert gets no token, and the last gets all of them.
  routes chosen;
  for (int expert = 0; expert < experts; ++expert) {
    for (int token = 0; token < tokens; ++token) {
      if (uniform(random) * (experts - 1) >= static_cast<float>(expert)) continue;
      chosen.token.push_back(token);
      chosen.score.push_back(uniform(random));
    }
    chosen.ends.push_back(static_cast<std::int32_t>(chosen.token.size()));
  }

  const std::vector<bfloat16> y = on_device(x, given, chosen);
  const std::vector<float> expected = in_a_loop(x, given, chosen);
  bool is_right = true;
  for (std::size_t index = 0; index < y.size(); ++index) {
    is_right &= std::abs(float{y[index]} - expected[index]) <= 0.01F * (1 + std::abs(expected[index]));
  }
  std::printf("%s for %zu rows\n", is_right ? "SUCCESS" : "FAILURE", chosen.token.size());
  return is_right ? 0 : 1;
} catch (const gpukit::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
