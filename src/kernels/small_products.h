// Products of matrices that are not packed and fit in the cache, as in attention and in training.
// A BLAS spends as long on packing these as on multiplying. See kernels.h.
#pragma once

#include "kernels/products.h"

namespace kiln::runtime {
namespace {

constexpr int64_t strip_columns = int64_t{tile_vectors} * lanes;

// Up to `strip_columns` columns of the right operand, and the same of the bias and the result.
struct Strip {
  const float* right;
  int64_t right_stride;
  const float* bias;
  int64_t depth, columns, result_stride;
};

// A masked load competes with the multiplications, so a full strip (`is_whole`) uses none.
template <int height, int vectors, bool is_whole>
KILN_KERNEL void multiply_strip_tile(const MatrixView& given, const Strip& shared, float* result) {
  // Local copies, so that the compiler knows that stores to the result cannot alias them.
  const MatrixView left = given;
  const Strip strip = shared;
  const auto count_in = [&](int64_t v) {
    return is_whole || v + 1 < vectors ? lanes : strip.columns - v * lanes;
  };
  // Prefetches the result's cache lines, so that the stores at the end do not stall.
  for (int64_t row = 0; row < height; ++row) {
    for (int64_t i = 0; i < int64_t{vectors} * lanes; i += 16) {
      __builtin_prefetch(result + row * strip.result_stride + i, 1);
    }
  }
  FloatVector sums[height][vectors];
#pragma GCC unroll 24
  for (int i = 0; i < height * vectors; ++i) sums[i / vectors][i % vectors] = hn::Zero(of_floats);
  for (int64_t k = 0; k < strip.depth; ++k) {
    FloatVector line[vectors];
#pragma GCC unroll 4
    for (int64_t v = 0; v < vectors; ++v) {
      line[v] = load(strip.right + k * strip.right_stride + v * lanes, count_in(v)).v;
    }
#pragma GCC unroll 6
    for (int64_t row = 0; row < height; ++row) {
      const Floats x = left.data[row * left.row_stride + k * left.column_stride];
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) sums[row][v] = hn::MulAdd(x.v, line[v], sums[row][v]);
    }
  }
#pragma GCC unroll 4
  for (int64_t v = 0; v < vectors; ++v) {
    const Floats bias = strip.bias ? load(strip.bias + v * lanes, count_in(v)) : 0;
#pragma GCC unroll 6
    for (int64_t row = 0; row < height; ++row) {
      store(result + row * strip.result_stride + v * lanes, sums[row][v] + bias, count_in(v));
    }
  }
}

// With `vectors` vectors in each row, or as few as the strip needs.
template <int vectors, bool is_whole = false>
void multiply_strip(MatrixView left, int64_t rows, const Strip& strip, float* result) {
  if constexpr (vectors > 1) {
    const bool is_narrower = strip.columns <= int64_t{vectors - 1} * lanes;
    if (is_narrower) return multiply_strip<vectors - 1>(left, rows, strip, result);
  }
  const auto tiles_of = [&](int64_t height, auto tile) {
    for (; rows >= height; rows -= height) {
      tile(left, strip, result);
      left.data += height * left.row_stride;
      result += height * strip.result_stride;
    }
  };
  tiles_of(tile_rows, multiply_strip_tile<tile_rows, vectors, is_whole>);
  tiles_of(4, multiply_strip_tile<4, vectors, is_whole>);
  tiles_of(1, multiply_strip_tile<1, vectors, is_whole>);
}

// Copies up to `lanes` contiguous columns into the rows of a strip. Separating the even lanes from
// the odd, log2(lanes) times, transposes a square of vectors.
KILN_KERNEL void transpose_into_strip(const float* source, int64_t stride, int64_t columns,
                                      int64_t depth, float* strip) {
  constexpr int rounds = __builtin_ctz(lanes);
  each_vector(depth, [&](int64_t k, int64_t n) {
    FloatVector squares[rounds + 1][lanes];
#pragma GCC unroll 16
    for (int64_t i = 0; i < lanes; ++i) {
      squares[0][i] = load(source + HWY_MIN(i, columns - 1) * stride + k, n).v;
    }
#pragma GCC unroll 4
    for (int round = 0; round < rounds; ++round) {
      const FloatVector* pair = squares[round];
#pragma GCC unroll 8
      for (int i = 0; i < lanes / 2; ++i, pair += 2) {
        squares[round + 1][i] = hn::ConcatEven(of_floats, pair[1], pair[0]);
        squares[round + 1][i + lanes / 2] = hn::ConcatOdd(of_floats, pair[1], pair[0]);
      }
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < lanes; ++i) store(strip + (k + i) * strip_columns, squares[rounds][i]);
  });
}

[[maybe_unused]] void product(MatrixView left, MatrixView right, const float* bias, int64_t rows,
                              int64_t depth, int64_t columns, float* result, float* scratch) {
  const bool transposes = right.column_stride != 1;
  for (int64_t first = 0; first < columns; first += strip_columns) {
    const float* source = right.data + first * right.column_stride;
    const Strip strip{
        transposes ? scratch : source,           transposes ? strip_columns : right.row_stride,
        bias ? bias + first : nullptr,           depth,
        HWY_MIN(strip_columns, columns - first), columns};
    for (int64_t i = 0; transposes && i < strip.columns; i += lanes) {
      transpose_into_strip(source + i * right.column_stride, right.column_stride, strip.columns - i,
                           depth, scratch + i);
    }
    const auto multiply = strip.columns == strip_columns ? multiply_strip<tile_vectors, true>
                                                         : multiply_strip<tile_vectors>;
    multiply(left, rows, strip, result + first);
  }
}

}  // namespace
}  // namespace kiln::runtime
