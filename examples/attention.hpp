// Fused attention, forward: out = softmax(scale · Q·Kᵀ) · V, written on gpukit's public tiles. docs/tiles.md walks
// through it. The overlap of the softmax with the products is FlashAttention-3's.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <gpukit/tile.hpp>
#include <optional>
#include <stdexcept>
#include <string>

namespace example {

namespace tile = gpukit::tile;
using gpukit::op::maximum;
using gpukit::op::minimum;
using gpukit::op::plus;

/// A matrix of tokens by depth for each head, and heads for each sequence: `batched(view, heads, stride, sequences,
/// stride)`.
template <class T>
using heads = gpukit::matrix_view<T, gpukit::layout::row_major>;

/// A causal mask lets a query see the keys up to its own. It pairs the first query with the first key (`top_left`, as
/// PyTorch's is_causal), or the last with the last (`bottom_right`, as a KV cache needs).
enum class causal_mask : std::uint8_t { none, top_left, bottom_right };

struct attention_options {
  causal_mask mask = causal_mask::none;
  /// Positive. The default is 1 / √depth.
  std::optional<float> scale = {};
  /// The stream, and scratch if it is not to come from the pool.
  tile::launch_options launch = {};
};

/// A work item is `m` queries of one head. Its steps load Q, and then K and V in blocks of `n` keys, last to first.
template <class Backend, int Depth>
struct attention_kernel {
  static constexpr int m = !Backend::is_hopper ? 64 : (Depth == 64 ? 192 : 128);
  static constexpr int n = !Backend::is_hopper ? 64 : (Depth == 64 ? 96 : 128);
  using block = tile::block_shape<Backend, m>;

  tile::global<block, m, Depth> q;
  tile::global<block, n, Depth> k;
  tile::global<block, n, Depth> v;
  heads<typename Backend::input> out;
  causal_mask mask;
  /// The scale times log2(e), since the hardware's exponential has base 2.
  float scale;

  int head_count = static_cast<int>(out.batch_count);
  int heads_per_key_head = static_cast<int>(out.batch_count / k.view().batch_count);
  int tiles = tile::count(q.rows(), m);
  bool is_causal = mask != causal_mask::none;
  /// Query i sees the keys up to i + diagonal.
  int diagonal = !is_causal ? k.rows() : (mask == causal_mask::bottom_right ? k.rows() - q.rows() : 0);

  // Causal tiles differ in length, so blocks take them as they get ready. They go through as many heads at a time as
  // keep their keys in L2, and end with the shortest.
  tile::order order{out.batch_count * out.outer_batch_count, tiles, 1, is_causal ? tile::count(256, tiles) : 1};
  tile::pipeline<block> pipeline{order.count(), is_causal ? tile::schedule::dynamic() : tile::schedule{},
                                 tile::one_of(q, k, v)};

  struct work {
    int row;
    int head;
    int key_head;
    int sequence;
    int key_blocks;
    int steps;
  };

  __device__ work find(int number) const {
    const tile::index place = order[order.count() - 1 - number];
    const int row = place.column * m;
    const int head = place.row % head_count;
    const int last_row = minimum{}(row + m, q.rows()) - 1;
    const int key_blocks = tile::count(maximum{}(minimum{}(last_row + diagonal + 1, k.rows()), 0), n);
    return {row,
            head,
            head / heads_per_key_head,
            place.row / head_count,
            key_blocks,
            key_blocks > 0 ? 1 + 2 * key_blocks : 0};
  }

  /// V trails K by one block, as `compute` takes them: Q, K3, K2, V3, K1, V2, K0, V1, V0.
  template <class Stage>
  __device__ void load(const work& item, int step, Stage& stage) const {
    const auto keys_at = [&](int done) {
      return tile::corner{(item.key_blocks - 1 - done) * n, 0, item.key_head, item.sequence};
    };
    if (step == 0) {
      stage.load(q, {item.row, 0, item.head, item.sequence});
    } else if (step == 1 || (step % 2 == 0 && step < item.steps - 1)) {
      stage.load(k, keys_at(step / 2));
    } else {
      stage.load(v, keys_at(step / 2 - 1));
    }
  }

  /// The softmax of rows whose scores come a block at a time. A weight is 2^((score - top) · scale).
  struct running_softmax {
    /// Turns scores into weights. `top` follows the greatest score only once a weight would pass 2^8, which soon
    /// becomes rare. Returns whether it has moved, and then the earlier weights must be multiplied by `decay`.
    __device__ bool weigh(tile::registers<block, float, n>& scores, float factor) {
      const auto greatest = tile::reduce_rows(scores, maximum{});
      const auto outgrows = tile::map([](float growth) { return !(growth <= 8); }, (greatest - top) * factor);
      const bool moves = tile::any(outgrows);
      if (moves) {
        const auto next =
            tile::map([](bool does, float to, float from) { return does ? to : from; }, outgrows, greatest, top);
        decay = tile::exp2((top - next) * factor);
        total *= decay;
        top = next;
        is_large = tile::any(tile::map([](float scaled) { return fabsf(scaled) > 4096; }, top * factor));
      }
      // score · scale - top · scale is one instruction, but loses digits if top is large.
      if (is_large) scores -= top;
      scores = tile::exp2(scores * factor - top * (is_large ? 0 : factor));
      total += tile::reduce_in_lanes(scores, plus{});
      return moves;
    }

    /// A row that saw no key gives zeros.
    __device__ tile::per_row<block> normalizer() const {
      return tile::reciprocal(tile::map(maximum{}, tile::reduce_across_lanes(total, plus{}), FLT_MIN));
    }

    tile::per_row<block> top{-FLT_MAX};  // finite, or a masked row would give infinity minus infinity
    tile::per_row<block> total;
    tile::per_row<block> decay;
    bool is_large = true;
  };

  template <class Stages>
  __device__ void compute(const work& item, Stages& stages) const {
    tile::accumulator<block, Depth> sums;
    running_softmax softmax;
    if (item.key_blocks > 0) {
      const auto queries = tile::as_a(stages.next()[q]);
      stages.release();
      tile::accumulator<block, n> scores;
      int first_key = (item.key_blocks - 1) * n;
      const auto weigh = [&](auto& values) {
        const int corner = item.row + diagonal - first_key;
        const int keys_left = k.rows() - first_key;
        if (corner < n - 1 || keys_left < n) {
          values.mask([&](int row, int column) { return column < minimum{}(corner + row + 1, keys_left); }, -INFINITY);
        }
        return softmax.weigh(values, scale);
      };

      auto stage = stages.next();
      stages.in_turn([&] { scores.multiply(queries, transposed(stage[k])); });
      scores.wait();
      stages.release();
      weigh(scores.finished());
      auto weights = tile::as_a(scores.finished());
      stage = stages.next();
      // The softmax of one block runs while the weights of the block before are multiplied with its values.
      for (first_key -= n; first_key >= 0; first_key -= n) {
        stages.in_turn([&] {
          scores.multiply(queries, transposed(stage[k]));
          sums.multiply_add(weights, stages.next()[v]);
        });
        scores.template wait<1>();
        stages.release();
        const bool decays = weigh(scores.finished());
        stage = stages.next();
        sums.wait();
        stages.release();
        if (decays) sums.finished() *= softmax.decay;
        weights = tile::as_a(scores.finished());
      }
      sums.multiply_add(weights, stage[v]);
      sums.wait();
      stages.release();
    }
    tile::store(out, {item.row, 0, item.head, item.sequence}, sums.finished() * softmax.normalizer());
  }
};

template <class Backend>
using attention_64 = attention_kernel<Backend, 64>;
template <class Backend>
using attention_128 = attention_kernel<Backend, 128>;

/// Enqueues attention for half or bfloat16, of depth 64 or 128. K and V may have fewer heads than Q, and each then
/// serves as many query heads in a row. `out` has Q's shape, and shares no memory with K or V.
template <class Vendor = gpukit::vendor::native, class T>
static void attention(heads<const T> q, heads<const T> k, heads<const T> v, heads<T> out,
                      const attention_options& options = {}) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(std::string("attention: ") + rule);
  };
  const auto have_one_shape = [](const auto& left, const auto& right) {
    return left.rows == right.rows && left.columns == right.columns && left.batch_count == right.batch_count &&
           left.outer_batch_count == right.outer_batch_count;
  };
  require(q.columns == 64 || q.columns == 128, "the depth must be 64 or 128");
  require(have_one_shape(q, out) && have_one_shape(k, v), "out must have Q's shape, and V must have K's");
  require(k.columns == q.columns && k.outer_batch_count == q.outer_batch_count, "K must have Q's depth and sequences");
  require(q.rows < 1 << 30 && k.rows < 1 << 30, "a sequence must have under 2^30 tokens");
  const float scale = options.scale.value_or(1 / std::sqrt(static_cast<float>(q.columns))) * 1.44269504F;
  require(scale > 0 && scale <= FLT_MAX, "the scale must be positive and finite");
  if (q.empty()) return;
  require(k.batch_count > 0 && q.batch_count % k.batch_count == 0, "K's number of heads must divide Q's");
  require(out.data != k.data && out.data != v.data, "out must share no memory with K or V");
  if (q.columns == 64) return tile::launch<attention_64, Vendor>(options.launch, q, k, v, out, options.mask, scale);
  tile::launch<attention_128, Vendor>(options.launch, q, k, v, out, options.mask, scale);
}

}  // namespace example
