#include "nn/layers/small_product.h"

#include <c10/core/CPUAllocator.h>
#include <immintrin.h>

#include <algorithm>

namespace kiln::nn {
namespace {

constexpr int64_t product_lanes = 16;
constexpr int panel_vectors = 4;
constexpr int64_t panel_columns = panel_vectors * product_lanes;

__mmask16 first_of_lanes(int64_t count) {
  return static_cast<__mmask16>((1U << std::clamp<int64_t>(count, 0, product_lanes)) - 1);
}

// Up to 64 columns of the right operand, and the same of the bias and the result.
struct ProductPanel {
  const float* right;
  int64_t right_stride;
  const float* bias;
  int64_t depth, columns, result_stride;
};

// With six rows of four vectors, the sums and their operands just fill the registers. A masked
// load takes a turn from the multiplier, so a whole panel has none.
template <int rows, int vectors, bool is_whole>
[[gnu::target("avx512f")]] void multiply_tile(const MatrixView& left, const ProductPanel& panel,
                                              float* result) {
  const __mmask16 last =
      is_whole ? 0xffff : first_of_lanes(panel.columns - (vectors - 1) * product_lanes);
  // The result's lines arrive while the sums are made, so that storing them does not wait.
  for (int row = 0; row < rows; ++row) {
    for (int v = 0; v < vectors; ++v) {
      __builtin_prefetch(result + row * panel.result_stride + v * product_lanes, 1);
    }
  }
  __m512 sums[rows][vectors]{};
  __m512 line[vectors];
  for (int64_t k = 0; k < panel.depth; ++k) {
    const float* right = panel.right + k * panel.right_stride;
#pragma GCC unroll 4
    for (int v = 0; v < vectors; ++v) {
      // A masked load with every lane set measures slower than a plain one.
      line[v] = is_whole || v + 1 < vectors
                    ? _mm512_loadu_ps(right + v * product_lanes)
                    : _mm512_maskz_loadu_ps(last, right + v * product_lanes);
    }
#pragma GCC unroll 6
    for (int row = 0; row < rows; ++row) {
      const __m512 x = _mm512_set1_ps(left.data[row * left.row_stride + k * left.column_stride]);
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) sums[row][v] = _mm512_fmadd_ps(x, line[v], sums[row][v]);
    }
  }
#pragma GCC unroll 4
  for (int v = 0; v < vectors; ++v) {
    const __mmask16 lanes = v + 1 < vectors ? 0xffff : last;
    const __m512 bias = panel.bias ? _mm512_maskz_loadu_ps(lanes, panel.bias + v * product_lanes)
                                   : _mm512_setzero_ps();
#pragma GCC unroll 6
    for (int row = 0; row < rows; ++row) {
      _mm512_mask_storeu_ps(result + row * panel.result_stride + v * product_lanes, lanes,
                            sums[row][v] + bias);
    }
  }
}

template <int vectors, bool is_whole = false>
void multiply_panel(MatrixView left, int64_t rows, const ProductPanel& panel, float* result) {
  const auto tiles_of = [&](int64_t height, auto tile) {
    for (; rows >= height; rows -= height) {
      tile(left, panel, result);
      left.data += height * left.row_stride;
      result += height * panel.result_stride;
    }
  };
  tiles_of(6, multiply_tile<6, vectors, is_whole>);
  tiles_of(4, multiply_tile<4, vectors, is_whole>);
  tiles_of(1, multiply_tile<1, vectors, is_whole>);
}

// Copies up to 16 columns, each contiguous, into rows of a panel. Interleaving the two halves of
// sixteen vectors, four times over, transposes them.
[[gnu::target("avx512f")]] void transpose_into_panel(const float* source, int64_t stride,
                                                     int64_t columns, int64_t depth, float* panel) {
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
  for (int64_t k = 0; k < depth; k += product_lanes) {
    __m512 rounds[5][product_lanes];
#pragma GCC unroll 16
    for (int64_t i = 0; i < product_lanes; ++i) {
      const float* column = source + std::min(i, columns - 1) * stride;
      rounds[0][i] = _mm512_maskz_loadu_ps(first_of_lanes(depth - k), column + k);
    }
#pragma GCC unroll 4
    for (int round = 0; round < 4; ++round) {
      const __m512* before = rounds[round];
#pragma GCC unroll 8
      for (int64_t i = 0; i < 8; ++i) {
        rounds[round + 1][2 * i] = _mm512_permutex2var_ps(before[i], low, before[i + 8]);
        rounds[round + 1][2 * i + 1] = _mm512_permutex2var_ps(before[i], high, before[i + 8]);
      }
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < product_lanes; ++i) {
      _mm512_storeu_ps(panel + (k + i) * panel_columns, rounds[4][i]);
    }
  }
}

}  // namespace

void small_product(MatrixView left, MatrixView right, const float* bias, int64_t rows,
                   int64_t depth, int64_t columns, float* result) {
  constexpr decltype(&multiply_panel<1>) by_vectors[]{multiply_panel<1>, multiply_panel<2>,
                                                      multiply_panel<3>, multiply_panel<4>};
  // On the heap, since the host's threads may have small stacks.
  const bool transposes = right.column_stride != 1;
  const c10::DataPtr copy = c10::GetCPUAllocator()->allocate(
      transposes ? (depth + product_lanes) * panel_columns * sizeof(float) : 0);
  auto* transposed = static_cast<float*>(copy.get());

  for (int64_t first = 0; first < columns; first += panel_columns) {
    const float* source = right.data + first * right.column_stride;
    const ProductPanel panel{transposes ? transposed : source,
                             transposes ? panel_columns : right.row_stride,
                             bias ? bias + first : nullptr,
                             depth,
                             std::min(panel_columns, columns - first),
                             columns};
    for (int64_t i = 0; transposes && i < panel.columns; i += product_lanes) {
      transpose_into_panel(source + i * right.column_stride, right.column_stride, panel.columns - i,
                           depth, transposed + i);
    }
    const auto multiply = panel.columns == panel_columns
                              ? multiply_panel<panel_vectors, true>
                              : by_vectors[(panel.columns - 1) / product_lanes];
    multiply(left, rows, panel, result + first);
  }
}

}  // namespace kiln::nn
