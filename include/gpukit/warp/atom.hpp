// An atom is the smallest product that a warp computes: C += A·B for a C of m by n, over k. block::gemm_tile is made
// of them. Each is a template <class Vendor, class Input> with
//   is_supported, min_architecture, is_in_this_pass   where it can be used
//   copies_asynchronously                             whether cp.async can fill its tiles
//   operand_tile<Extent, Depth, KMajor>               the form in which it wants A and B in shared memory
//   load_a, load_b (tile, outer, k, lane)             a lane's fragment of the operand that starts there
//   sums, multiply_add(sums, a, b)                    a lane's part of C
//   for_each(sums, lane, visit)                       calls visit(row, column, sum) for each element of that part
//   sums_per_lane, sum_at(sums, i)                    the same elements by number, in the same order
//   rows_per_lane, row_number(i)                      the rows that a lane's part lies in, and that of element i
//   lanes_per_row                                     the neighbouring lanes that share a row; 0 if that is unknown
#pragma once

#include <gpukit/arch/pack.hpp>
#include <gpukit/element/traits.hpp>
