// Matrix products of reals that fit in the cache, on AVX-512. A BLAS spends as long on packing
// these as on multiplying, and MKL leaves AVX-512 unused on AMD's processors.
#pragma once

#include <cstdint>

namespace kiln::nn {

struct MatrixView {
  const float* data;
  int64_t row_stride, column_stride;

  MatrixView transposed() const { return {data, column_stride, row_stride}; }
};

// result = left * right + bias. `left` is rows x depth, `right` is depth x columns with one stride
// of 1, and the result is contiguous. `bias` is a row, or null.
void small_product(MatrixView left, MatrixView right, const float* bias, int64_t rows,
                   int64_t depth, int64_t columns, float* result);

}  // namespace kiln::nn
