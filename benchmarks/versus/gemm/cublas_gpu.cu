// cuBLAS and cuBLASLt as peers, with FP32 accumulation for the 16-bit types.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <fmt/core.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "versus/gemm/peer.hpp"
#include "versus/gemm/scaling_kernel.hpp"
#include "versus/gemm/swiglu_kernel.hpp"

namespace bench::gemm {
namespace {

constexpr std::size_t workspace_bytes = std::size_t{64} << 20U;
constexpr int heuristics = 16;

void check(cublasStatus_t status, const char* trying) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("{} failed with cuBLAS status {}", trying, static_cast<int>(status)));
}

template <class Handle>
using shared_handle = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class Create, class... Arguments>
shared_handle<Handle> make_handle(cublasStatus_t (*destroy)(Handle), Create create, Arguments... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...), "creating a cuBLAS object");
  return {handle, destroy};
}

template <class T>
constexpr std::array<T, 2> zero_and_one{0, 1};

struct blas_types {
  cudaDataType input;
  cudaDataType output;
  cublasComputeType_t compute;
  cudaDataType scale = CUDA_R_32F;
  const void* beta = &zero_and_one<float>.front();
  const void* one = &zero_and_one<float>.back();
};

blas_types types_for(element type) {
  switch (type) {
    case element::half: return {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F};
    case element::bfloat16: return {CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F};
    case element::fp32: return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case element::tf32: return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32};
    case element::fp64:
      return {CUDA_R_64F,
              CUDA_R_64F,
              CUBLAS_COMPUTE_64F,
              CUDA_R_64F,
              &zero_and_one<double>.front(),
              &zero_and_one<double>.back()};
#if CUBLAS_VERSION >= 120900
    case element::e4m3: return {CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F};
    case element::e5m2: return {CUDA_R_8F_E5M2, CUDA_R_16BF, CUBLAS_COMPUTE_32F};
#else
    case element::e4m3:
    case element::e5m2: throw std::runtime_error("the peer for FP8 needs cuBLAS 12.9 or newer");
#endif
    case element::int8: break;
  }
  return {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, CUDA_R_32I, &zero_and_one<int>.front(), &zero_and_one<int>.back()};
}

/// A matrix as cuBLAS finds it in memory: column-major and packed.
struct blas_matrix {
  cublasOperation_t operation;
  int rows;
  int columns;
  cudaDataType type;

  [[nodiscard]] std::int64_t size() const { return std::int64_t{rows} * columns; }
};

/// cuBLAS knows only a column-major C. A row-major one is its transpose, Bᵀ·Aᵀ.
struct blas_problem {
  explicit blas_problem(const gemm_case& problem)
      : types(types_for(problem.type)),
        is_swapped(problem.layout[2] == 'r'),
        k(static_cast<int>(problem.k)),
        batch(static_cast<int>(problem.batch)) {
    if (problem.has_float_output) types.output = CUDA_R_32F;
    if (problem.adds != addend::none) types.beta = types.one;
    const auto describe = [&](char layout, std::int64_t line_length, std::int64_t elements, cudaDataType type) {
      return blas_matrix{layout == problem.layout[2] ? CUBLAS_OP_N : CUBLAS_OP_T, static_cast<int>(line_length),
                         static_cast<int>(elements / line_length), type};
    };
    left = describe(problem.layout[0], problem.a_stride(), problem.m * problem.k, types.input);
    right = describe(problem.layout[1], problem.b_stride(), problem.k * problem.n,
                     types_for(problem.type == element::e5m2 ? element::e4m3 : problem.type).input);
    result = describe(problem.layout[2], problem.c_stride(), problem.m * problem.n, types.output);
    if (is_swapped) std::swap(left, right);
  }

  [[nodiscard]] const void* left_of(const operands& on) const { return is_swapped ? on.b : on.a; }
  [[nodiscard]] const void* right_of(const operands& on) const { return is_swapped ? on.a : on.b; }

  blas_types types;
  bool is_swapped;
  int k;
  int batch;
  blas_matrix left{};
  blas_matrix right{};
  blas_matrix result{};
};

/// cuBLASLt's descriptors for a problem.
struct lt_problem {
  lt_problem(const blas_problem& blas, const gemm_case& problem)
      : operation(
            make_handle(cublasLtMatmulDescDestroy, cublasLtMatmulDescCreate, blas.types.compute, blas.types.scale)),
        left(layout_of(blas.left, blas.batch)),
        right(layout_of(blas.right, blas.batch)),
        result(layout_of(blas.result, blas.batch)) {
    set(CUBLASLT_MATMUL_DESC_TRANSA, blas.left.operation);
    set(CUBLASLT_MATMUL_DESC_TRANSB, blas.right.operation);
    if (problem.epilogue == fusion::bias_gelu) set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_BIAS);
#if CUBLAS_VERSION >= 120900
    if (problem.tells_of_held) set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, planned_multiprocessors(problem));
    if (problem.accumulates_fast) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
    if (problem.scales == scaling::row || problem.scales == scaling::block) {
      const bool has_blocks = problem.scales == scaling::block;
      constexpr auto per_row = CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F;
      set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, has_blocks ? CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F : per_row);
      set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, has_blocks ? CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F : per_row);
    }
#endif
  }

  /// A case with scales has a row-major C, so its B is cuBLASLt's A.
  void point_at(const operands& on) const {
    if (on.bias != nullptr) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, on.bias);
#if CUBLAS_VERSION >= 120900
    if (on.a_scales == nullptr) return;
    set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, on.b_scales);
    set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, on.a_scales);
#endif
  }

  template <class T>
  void set(cublasLtMatmulDescAttributes_t attribute, const T& value) const {
    check(cublasLtMatmulDescSetAttribute(operation.get(), attribute, static_cast<const void*>(&value), sizeof value),
          "describing a GEMM");
  }

  static shared_handle<cublasLtMatrixLayout_t> layout_of(const blas_matrix& matrix, int batch) {
    auto layout = make_handle(cublasLtMatrixLayoutDestroy, cublasLtMatrixLayoutCreate, matrix.type, matrix.rows,
                              matrix.columns, matrix.rows);
    const auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
      check(cublasLtMatrixLayoutSetAttribute(layout.get(), attribute, &value, sizeof value), "describing a batch");
    };
    if (batch > 1) {
      set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
      set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrix.size());
    }
    return layout;
  }

  shared_handle<cublasLtMatmulDesc_t> operation;
  shared_handle<cublasLtMatrixLayout_t> left;
  shared_handle<cublasLtMatrixLayout_t> right;
  shared_handle<cublasLtMatrixLayout_t> result;
};

class cublas : public peer_library {
 public:
  explicit cublas(gpukit::stream_ref stream) : stream_(stream) {
    check(cublasSetStream(handle_.get(), stream.get()), "cublasSetStream");
    check(cublasLtMatmulPreferenceSetAttribute(preference_.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                               &workspace_bytes, sizeof workspace_bytes),
          "offering cuBLASLt its workspace");
  }

  /// Fast sums are held against accurate ones.
  gemm_call reference(const gemm_case& problem) override {
    gemm_case accurate = problem;
    accurate.accumulates_fast = false;
    const bool is_plain = problem.epilogue == fusion::none && problem.scales == scaling::none;
    const std::vector<gemm_call> calls = is_plain ? std::vector{gemm_ex(problem)} : peers(accurate).back().algorithms;
    if (calls.empty()) throw std::runtime_error("cuBLASLt has no algorithm for it, so there is no reference");
    return calls.front();
  }

  std::vector<peer> peers(const gemm_case& problem) override {
    if (problem.type == element::int8 && problem.scales != scaling::none) return with_scaling_kernel(problem);
    return problem.epilogue == fusion::swiglu ? with_swiglu_kernel(problem) : single_calls(problem);
  }

 private:
  /// cublasGemmEx has no epilogue, no D and no FP8.
  std::vector<peer> single_calls(const gemm_case& problem) {
    std::vector<peer> found{{"cuBLASLt", lt_algorithms(problem)}};
    if (problem.epilogue == fusion::none && problem.adds != addend::apart && problem.scales == scaling::none)
      found.push_back({"cuBLAS", {gemm_ex(problem)}});
    return found;
  }

  /// Each call is the GEMM of `first`, and then `finish(its results, operands)`. Those results go to the same place in
  /// every call, so they stay in L2 if they fit.
  template <class Finish>
  std::vector<peer> with_second_kernel(const gemm_case& first, const Finish& finish) {
    const std::int64_t bytes = first.batch * first.m * first.n * first.output_size();
    if (products_.size() < bytes) products_ = gpukit::device_buffer<std::byte>(bytes);
    std::vector<peer> found = single_calls(first);
    for (peer& each : found) {
      for (gemm_call& algorithm : each.algorithms) {
        algorithm = [this, multiply = algorithm, finish](const operands& on) {
          multiply({on.a, on.b, products_.data(), nullptr, products_.data()});
          finish(products_.data(), on);
        };
      }
    }
    return found;
  }

  /// One GEMM writes both products.
  std::vector<peer> with_swiglu_kernel(const gemm_case& problem) {
    return with_second_kernel({problem.m, problem.b_columns(), problem.k, problem.layout, problem.type, problem.batch},
                              [this, problem](const void* products, const operands& on) {
                                apply_swiglu(static_cast<const gpukit::half*>(products), problem.batch * problem.m,
                                             problem.n, static_cast<gpukit::half*>(on.c), stream_);
                              });
  }

  std::vector<peer> with_scaling_kernel(const gemm_case& problem) {
    return with_second_kernel({problem.m, problem.n, problem.k, problem.layout, problem.type},
                              [this, problem](const void* sums, const operands& on) {
                                apply_scales(static_cast<const std::int32_t*>(sums), problem, on, stream_);
                              });
  }

  gemm_call gemm_ex(const gemm_case& problem) {
#if CUBLAS_VERSION >= 120900
    check(cublasSetSmCountTarget(handle_.get(), problem.tells_of_held ? planned_multiprocessors(problem) : 0),
          "cublasSetSmCountTarget");
#endif
    return [handle = handle_.get(), blas = blas_problem(problem)](const operands& on) {
      const auto& [types, is_swapped, k, batch, left, right, result] = blas;
      if (batch == 1) {
        check(cublasGemmEx(handle, left.operation, right.operation, result.rows, result.columns, k, types.one,
                           blas.left_of(on), types.input, left.rows, blas.right_of(on), types.input, right.rows,
                           types.beta, on.c, types.output, result.rows, types.compute, CUBLAS_GEMM_DEFAULT),
              "cublasGemmEx");
      } else {
        check(cublasGemmStridedBatchedEx(handle, left.operation, right.operation, result.rows, result.columns, k,
                                         types.one, blas.left_of(on), types.input, left.rows, left.size(),
                                         blas.right_of(on), types.input, right.rows, right.size(), types.beta, on.c,
                                         types.output, result.rows, result.size(), batch, types.compute,
                                         CUBLAS_GEMM_DEFAULT),
              "cublasGemmStridedBatchedEx");
      }
    };
  }

  std::vector<gemm_call> lt_algorithms(const gemm_case& problem) {
    const blas_problem blas(problem);
    const lt_problem lt(blas, problem);
    if (problem.scales != scaling::none) {  // the heuristics look at the pointers' alignment
      const auto* const aligned = reinterpret_cast<const float*>(workspace_.data());
      lt.point_at({nullptr, nullptr, nullptr, nullptr, nullptr, aligned, aligned});
    }
    std::vector<cublasLtMatmulHeuristicResult_t> offers(heuristics);
    int count = 0;
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(lt_handle_.get(), lt.operation.get(), lt.left.get(),
                                                                 lt.right.get(), lt.result.get(), lt.result.get(),
                                                                 preference_.get(), heuristics, offers.data(), &count);
    if (status != CUBLAS_STATUS_NOT_SUPPORTED) check(status, "cublasLtMatmulAlgoGetHeuristic");
    offers.resize(count);

    std::vector<gemm_call> calls;
    for (const cublasLtMatmulHeuristicResult_t& offer : offers) {
      if (offer.state != CUBLAS_STATUS_SUCCESS) continue;
      calls.emplace_back([this, blas, lt, algorithm = offer.algo](const operands& on) {
        lt.point_at(on);
        check(cublasLtMatmul(lt_handle_.get(), lt.operation.get(), blas.types.one, blas.left_of(on), lt.left.get(),
                             blas.right_of(on), lt.right.get(), blas.types.beta, on.added, lt.result.get(), on.c,
                             lt.result.get(), &algorithm, workspace_.data(), workspace_bytes, stream_.get()),
              "cublasLtMatmul");
      });
    }
    return calls;
  }

  gpukit::stream_ref stream_;
  shared_handle<cublasHandle_t> handle_ = make_handle(cublasDestroy, cublasCreate);
  shared_handle<cublasLtHandle_t> lt_handle_ = make_handle(cublasLtDestroy, cublasLtCreate);
  shared_handle<cublasLtMatmulPreference_t> preference_ =
      make_handle(cublasLtMatmulPreferenceDestroy, cublasLtMatmulPreferenceCreate);
  gpukit::device_buffer<std::byte> workspace_{workspace_bytes};
  gpukit::device_buffer<std::byte> products_;
};

}  // namespace

std::unique_ptr<peer_library> open_cublas(gpukit::stream_ref stream) { return std::make_unique<cublas>(stream); }

}  // namespace bench::gemm
