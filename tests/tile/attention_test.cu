#include <cmath>
#include <functional>
#include <random>
#include <tuple>
#include <vector>

#include "../../examples/attention.hpp"
#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/vendors.hpp"
#include "vendors.hpp"

namespace {

using example::causal_mask;
using gpukit::bfloat16;
using gpukit::half;
using gpukit::detail::convert;
namespace vendor = gpukit::vendor;

using values = std::function<float(int token, int column)>;

/// The tensors lie as [sequence, token, head, depth], with NaN in every gap.
struct problem {
  int queries;
  int keys;
  int depth = 64;
  causal_mask mask = causal_mask::none;
  int heads = 1;
  int key_heads = 1;
  int sequences = 1;
  /// The tokens that K and V have room for.
  int cache = keys;
  /// Elements after each token. With an odd number TMA cannot load it.
  int padding = 0;
  values q = {};
  values k = {};
  values v = {};
};

template <class T>
struct tensor {
  tensor(const problem& given, int tokens, int room, int heads, const values& value, unsigned seed)
      : pitch(heads * given.depth + given.padding),
        host(std::size_t{1} * given.sequences * room * pitch, test::poison<T>()) {
    view = gpukit::batched(gpukit::row_major(host.data(), tokens, given.depth, pitch), heads, given.depth,
                           given.sequences, room * pitch);
    std::mt19937 random(seed);
    std::normal_distribution<float> normal;
    for (int line = 0; line < given.sequences * heads * tokens && seed != 0; ++line) {
      for (int column = 0; column < given.depth; ++column) {
        view(line % tokens, column, line / tokens % heads, line / tokens / heads) =
            convert<T>(value ? value(line % tokens, column) : normal(random));
      }
    }
  }

  example::heads<T> at(T* data) const {
    example::heads<T> moved = view;
    moved.data = data;
    return moved;
  }

  int pitch;
  std::vector<T> host;
  example::heads<T> view;
};

/// One row of the result, in double. It counts the keys that the query sees, and shares no mask with the kernel.
template <class T>
std::vector<double> expected_row(const problem& given, const tensor<T>& q, const tensor<T>& k, const tensor<T>& v,
                                 int query, int head, int sequence) {
  const int later_queries = given.queries - 1 - query;
  const int seen = given.mask == causal_mask::top_left       ? std::min(query + 1, given.keys)
                   : given.mask == causal_mask::bottom_right ? std::max(given.keys - later_queries, 0)
                                                             : given.keys;
  const int key_head = head * given.key_heads / given.heads;
  std::vector<double> scores(seen);
  for (int key = 0; key < seen; ++key) {
    for (int column = 0; column < given.depth; ++column) {
      scores[key] += convert<double>(q.view(query, column, head, sequence)) *
                     convert<double>(k.view(key, column, key_head, sequence));
    }
  }
  const double top = seen > 0 ? *std::max_element(scores.begin(), scores.end()) : 0;
  double total = 0;
  for (double& score : scores) total += score = std::exp((score - top) / std::sqrt(given.depth));
  std::vector<double> row(given.depth);
  for (int key = 0; key < seen; ++key) {
    for (int column = 0; column < given.depth; ++column) {
      row[column] += scores[key] / total * convert<double>(v.view(key, column, key_head, sequence));
    }
  }
  return row;
}

/// Checks some rows against the reference and the rest for numbers, and returns the first column of the first head.
template <class Setup>
std::vector<float> check(const problem& given) {
  using input = typename Setup::input;
  CAPTURE(given.queries, given.keys, given.depth, given.mask, given.heads, given.key_heads, given.padding);
  const tensor<input> q(given, given.queries, given.queries, given.heads, given.q, 1);
  const tensor<input> k(given, given.keys, given.cache, given.key_heads, given.k, 2);
  const tensor<input> v(given, given.keys, given.cache, given.key_heads, given.v, 3);
  const tensor<input> out(given, given.queries, given.queries + 1, given.heads, {}, 0);
  test::guarded<input> on_device[] = {test::guarded(q.host), test::guarded(k.host), test::guarded(v.host),
                                      test::guarded(out.host)};
  example::attention<typename Setup::vendor, input>(q.at(on_device[0].data()), k.at(on_device[1].data()),
                                                    v.at(on_device[2].data()), out.at(on_device[3].data()),
                                                    {given.mask});

  std::vector<input> results = on_device[3].read();
  const example::heads<input> found = out.at(results.data());
  std::vector<float> first_column;
  const double tolerance = std::is_same_v<input, half> ? 0x1p-9 : 0x1p-6;
  int wrong = 0;
  for (int line = 0; line < given.sequences * given.heads * given.queries; ++line) {
    const int query = line % given.queries;
    const int head = line / given.queries % given.heads;
    const int sequence = line / given.queries / given.heads;
    if (line == query) first_column.push_back(convert<float>(found(query, 0)));
    const bool is_compared = line % 7 == 0 || query < 2 || query > given.queries - 3;
    const std::vector<double> row =
        is_compared ? expected_row(given, q, k, v, query, head, sequence) : std::vector<double>();
    for (int column = 0; column < given.depth; ++column) {
      const auto value = convert<double>(std::exchange(found(query, column, head, sequence), test::poison<input>()));
      const bool is_right =
          is_compared ? std::abs(value - row[column]) <= tolerance * (1 + std::abs(row[column])) : std::isfinite(value);
      wrong += is_right ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(std::all_of(results.begin(), results.end(),
                    [](input value) { return test::same_bits(value, test::poison<input>()); }));
  return first_column;
}

template <class Vendor, class Input>
struct setup {
  using vendor = Vendor;
  using input = Input;
};

#ifdef GPUKIT_SIMULATE
using setups =
    std::tuple<setup<vendor::nvidia, half>, setup<test::nvidia_without_ptx, half>, setup<vendor::iluvatar, half>,
               setup<test::iluvatar_with_cores, bfloat16>, setup<test::metax_with_cores, half>,
               setup<vendor::amd_cdna, bfloat16>, setup<vendor::amd_rdna, bfloat16>>;
#else
using setups =
    std::tuple<setup<vendor::native, half>, setup<test::nvidia_without_ptx, half>, setup<test::cautious, bfloat16>>;
#endif
using native = setup<vendor::native, bfloat16>;

const values zeros = [](int /*token*/, int /*column*/) { return 0.0F; };
const values token_numbers = [](int token, int /*column*/) { return static_cast<float>(token); };

}  // namespace

TEMPLATE_LIST_TEST_CASE("attention is right for ragged lengths and shared key heads on every vendor", "", setups) {
  check<TestType>({70, 135, 64, causal_mask::bottom_right, 2, 1});
  check<TestType>({33, 70, 128, causal_mask::none, 1, 1, 2, 80, 1});
}

TEST_CASE("attention is right for each depth and mask, with and without TMA") {
  const int depth = GENERATE(64, 128);
  const auto mask = GENERATE(causal_mask::none, causal_mask::top_left, causal_mask::bottom_right);
  check<native>({depth == 64 ? 300 : 200, 270, depth, mask, 2, 1});
  check<native>({100, 70, depth, mask, 1, 1, 1, 70, 1});
}

TEST_CASE("attention is right where a block has several work items") {
  GPUKIT_NEEDS_HOPPER();
  const int heads = gpukit::current_device_properties().multiprocessors / 2 * 2 + 2;
  check<native>({130, 130, 128, GENERATE(causal_mask::none, causal_mask::bottom_right), heads, 2, 2});
}

TEST_CASE("the causal mask lies in the corner that was asked for") {
  problem given{2, 5, 64, causal_mask::bottom_right};
  given.padding = GENERATE(0, 1);
  given.q = zeros;
  given.v = token_numbers;
  CHECK(check<native>(given) == std::vector{1.5F, 2.0F});
  given.mask = causal_mask::top_left;
  CHECK(check<native>(given) == std::vector{0.0F, 0.5F});
}

TEST_CASE("a query that sees no key gives zeros") {
  problem given{5, 2, 128, causal_mask::bottom_right};
  given.padding = GENERATE(0, 1);
  given.q = zeros;
  given.v = [](int token, int /*column*/) { return token == 0 ? 2.0F : 4.0F; };
  CHECK(check<native>(given) == std::vector{0.0F, 0.0F, 0.0F, 2.0F, 3.0F});
  given.queries = 300;  // whole work items see none
  CHECK(check<native>(given)[0] == 0);
  CHECK(check<native>({3, 0}) == std::vector{0.0F, 0.0F, 0.0F});
}

TEST_CASE("scores that are all very low or very high give the mean of the values") {
  const float key = GENERATE(-244.0F, 244.0F, -0x1.3p40F, 0x1.7p40F);
  problem given{3, 131};
  given.q = [](int /*token*/, int /*column*/) { return 512.0F; };
  given.k = [&](int /*token*/, int /*column*/) { return key; };
  given.v = token_numbers;
  CHECK(check<native>(given) == std::vector{65.0F, 65.0F, 65.0F});
}

TEST_CASE("the earlier weights decay when a later block has far greater scores") {
  problem given{20, 400, GENERATE(64, 128)};
  given.padding = GENERATE(0, 1);
  given.q = [](int token, int column) { return column == 0 ? static_cast<float>(token - 4) : 0; };
  given.k = [](int token, int /*column*/) { return static_cast<float>(-token) / 16; };
  check<native>(given);
}

TEST_CASE("NaN in a cache past the last key reaches no result") {
  const int keys = GENERATE(1, 65, 130);
  check<native>({3, keys, 128, causal_mask::bottom_right, 2, 2, 2, 256, GENERATE(0, 1)});
}

TEST_CASE("attention refuses shapes that do not fit") {
  gpukit::device_buffer<bfloat16> memory(4096);
  const auto run = [&](int depth, int heads, int key_heads, float scale) {
    const auto of = [&](int count) {
      return gpukit::batched(gpukit::row_major(memory.data(), 2, depth), count, 2 * depth, 1, 0);
    };
    example::attention<vendor::native, bfloat16>(of(heads), of(key_heads), of(key_heads), of(heads),
                                                 {causal_mask::none, scale});
  };
  CHECK_THROWS_WITH(run(96, 1, 1, 1), "attention: the depth must be 64 or 128");
  CHECK_THROWS_WITH(run(64, 1, 1, 1), "attention: out must share no memory with K or V");
  CHECK_THROWS_WITH(run(64, 3, 2, 1), "attention: K's number of heads must divide Q's");
  CHECK_THROWS_WITH(run(64, 1, 1, 0), "attention: the scale must be positive and finite");
}
