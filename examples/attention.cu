// Runs the fused attention of attention.hpp on two sequences, with four query heads that share two key heads.
#include <cmath>
#include <cstdio>
#include <vector>

#include "attention.hpp"

int main() {
  using gpukit::bfloat16;
  constexpr int sequences = 2;
  constexpr int heads = 4;
  constexpr int key_heads = 2;
  constexpr int tokens = 40;
  constexpr int depth = 64;

  // With Q and K all zeros, a query weighs its keys equally. V holds each token's number, so query i gives i / 2.
  std::vector<bfloat16> numbers(std::size_t{sequences} * key_heads * tokens * depth);
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    numbers[index] = gpukit::element_traits<bfloat16>::convert(index / depth % tokens);
  }
  const std::vector zeros(std::size_t{sequences} * heads * tokens * depth,
                          gpukit::element_traits<bfloat16>::convert(0));
  const gpukit::device_buffer<bfloat16> queries_and_keys(zeros);
  const gpukit::device_buffer<bfloat16> values(numbers);
  gpukit::device_buffer<bfloat16> out(zeros);

  const auto with_heads = [](auto* data, std::int64_t count) {
    constexpr std::int64_t head_size = std::int64_t{tokens} * depth;
    return gpukit::batched(gpukit::row_major(data, tokens, depth), count, head_size, sequences, count * head_size);
  };
  example::attention(with_heads(queries_and_keys.data(), heads), with_heads(queries_and_keys.data(), key_heads),
                     with_heads(values.data(), key_heads), with_heads(out.data(), heads),
                     {example::causal_mask::top_left});

  const std::vector<bfloat16> results = out.to_vector();
  int wrong = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const float expected = static_cast<float>(index / depth % tokens) / 2;  // NOLINT(bugprone-integer-division)
    if (gpukit::element_traits<float>::convert(results[index]) != expected) ++wrong;
  }
  std::printf("%d of %zu results are wrong\n", wrong, results.size());
  return wrong == 0 ? 0 : 1;
}
