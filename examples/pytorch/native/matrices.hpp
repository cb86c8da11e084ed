// A tensor as a batch of matrices, and that as gpukit's views. Only sizes and strides change hands here, because each
// of PyTorch's own views would cost a trip through its dispatcher.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/util/SmallVector.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <gpukit/matrix.hpp>
#include <type_traits>
#include <utility>

namespace gpukit_torch {

using gpukit::layout;

struct dimension {
  std::int64_t size = 1;
  std::int64_t stride = 0;

  /// The stride under broadcasting, where a single element serves every index.
  [[nodiscard]] std::int64_t step() const { return size == 1 ? 0 : stride; }
};

struct matrices {
  at::Tensor tensor;
  dimension rows;
  dimension columns;
  /// The innermost level comes first, so that levels which broadcast together have the same index.
  c10::SmallVector<dimension, 4> batches;

  [[nodiscard]] dimension batch(std::size_t level) const {
    return level < batches.size() ? batches[level] : dimension{};
  }
};

/// The last two dimensions are the matrix, and the others are the batch. A side that the tensor lacks has size 1, so a
/// vector is a row unless `with_columns` is false.
inline matrices matrices_of(const at::Tensor& tensor, bool with_rows = true, bool with_columns = true) {
  std::int64_t unread = tensor.dim();
  const auto next = [&] {
    if (unread == 0) return dimension{};
    --unread;
    return dimension{tensor.size(unread), tensor.stride(unread)};
  };
  matrices all{tensor, {}, {}, {}};
  if (with_columns) all.columns = next();
  if (with_rows) all.rows = next();
  while (unread > 0) all.batches.push_back(next());
  return all;
}

/// The same elements as a tensor of [batches..., rows, columns].
inline at::Tensor as_tensor(const matrices& all) {
  at::DimVector sizes{all.rows.size, all.columns.size};
  at::DimVector strides{all.rows.stride, all.columns.stride};
  for (const auto& [size, stride] : all.batches) {
    sizes.insert(sizes.begin(), size);
    strides.insert(strides.begin(), stride);
  }
  return all.tensor.as_strided(sizes, strides);
}

inline matrices transposed(matrices all) {
  std::swap(all.rows, all.columns);
  return all;
}

/// Whether elements lie side by side `along` one dimension, in lines that do not overlap `across` the other.
/// The stride of a dimension of size 1 means nothing.
inline bool are_lines(dimension along, dimension across) {
  return (along.size == 1 || along.stride == 1) && (across.size == 1 || across.stride >= along.size);
}

/// Whether a row-major view fits. One fits any empty tensor, whose strides mean nothing.
inline bool has_rows(const matrices& all) { return all.tensor.numel() == 0 || are_lines(all.columns, all.rows); }

inline bool has_view(const matrices& all) { return has_rows(all) || are_lines(all.rows, all.columns); }

/// The tensor itself if its rows are contiguous, and else a copy in which they are.
inline matrices with_rows(const at::Tensor& tensor) {
  const matrices given = matrices_of(tensor);
  return has_rows(given) ? given : matrices_of(tensor.contiguous());
}

/// The same for a tensor that may be in either layout.
inline matrices with_view(const at::Tensor& tensor) {
  const matrices given = matrices_of(tensor);
  return has_view(given) ? given : with_rows(tensor);
}

/// The layout of an input that has a view. A vector has both, and loads faster as one long line.
inline layout layout_of(const matrices& all) {
  const bool is_one_column = all.columns.size == 1 && are_lines(all.rows, all.columns);
  return has_rows(all) && !is_one_column ? layout::row_major : layout::col_major;
}

/// Gives the operands of a product the batches of the last one, which is its output, in as few levels as the strides
/// allow. If more than two remain, the largest come first, so that few calls are needed.
template <class... Matrices>
void merge_batches(Matrices&... operands) {
  const std::array<matrices*, sizeof...(Matrices)> each{&operands...};
  const auto levels = each.back()->batches;
  for (matrices* operand : each) operand->batches.resize(levels.size());

  std::size_t count = 0;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const std::int64_t size = levels[level].size;
    if (size == 1) continue;
    const bool merges = count > 0 && std::all_of(each.begin(), each.end(), [&](const matrices* operand) {
                          const dimension inner = operand->batches[count - 1];
                          return operand->batches[level].step() == inner.size * inner.stride;
                        });
    if (merges) {
      for (matrices* operand : each) operand->batches[count - 1].size *= size;
    } else {
      for (matrices* operand : each) operand->batches[count] = {size, operand->batches[level].step()};
      ++count;
    }
  }

  const auto is_larger = [](dimension left, dimension right) { return left.size > right.size; };
  for (matrices* operand : each) {
    operand->batches.resize(count);
    if (count > 2) std::stable_sort(operand->batches.begin(), operand->batches.end(), is_larger);
  }
}

/// A view holds two levels of batches, so any further ones take several views.
inline std::int64_t count_views(const matrices& all) {
  std::int64_t count = 1;
  for (std::size_t level = 2; level < all.batches.size(); ++level) count *= all.batches[level].size;
  return count;
}

/// `index` is less than count_views(all).
template <class T, layout Layout>
gpukit::matrix_view<T, Layout> view_of(const matrices& all, std::int64_t index = 0) {
  gpukit::matrix_view<T, Layout> view{nullptr, all.rows.size, all.columns.size};
  if constexpr (std::is_const_v<T>) {
    view.data = static_cast<T*>(all.tensor.const_data_ptr());
  } else {
    view.data = static_cast<T*>(all.tensor.mutable_data_ptr());
  }
  view.leading_dimension = std::max((view.is_row_major ? all.rows : all.columns).stride, view.line_length());
  for (std::size_t level = 2; level < all.batches.size(); ++level) {
    view.data += index % all.batches[level].size * all.batches[level].stride;
    index /= all.batches[level].size;
  }
  return gpukit::batched(view, all.batch(0).size, all.batch(0).stride, all.batch(1).size, all.batch(1).stride);
}

}  // namespace gpukit_torch
