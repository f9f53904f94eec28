// The kernels that encode a table's columns. See kernels.h. Their vectors have the same width on
// every processor, so that sums are taken in the same order and a model's encoding is the same.
#pragma once

#include "kernels/lanes.h"

namespace kiln::runtime {
namespace {

using FourDoubles [[gnu::vector_size(4 * sizeof(double))]] = double;
using FourFloats [[gnu::vector_size(4 * sizeof(float))]] = float;

template <class Item>
KILN_KERNEL bool read_column(const Item* items, int64_t count, double origin,
                             double* __restrict numbers) {
  constexpr int64_t run = 8;
  if (count % run != 0) return false;
  double flaws[run]{};  // x * 0 is zero unless x is null or infinite
  for (int64_t i = 0; i < count; i += run) {
    // A short run means that the caller alternates among many columns, which defeats the hardware
    // prefetcher.
    constexpr int64_t ahead = 192;
    if (count < ahead) __builtin_prefetch(items + i + ahead, 0, 2);
#pragma omp simd
    for (int64_t lane = 0; lane < run; ++lane) {
      numbers[i + lane] = items[i + lane] - origin;
      flaws[lane] += numbers[i + lane] * 0;
    }
  }
  double all = 0;
  for (const double flaw : flaws) all += flaw;
  return all == 0;
}

// Transposes a tile of four columns by four rows at a time.
KILN_KERNEL void scale_into_rows(const double* columns, int64_t stride, int64_t rows, int64_t width,
                                 const double* centres, const double* factors, float* y) {
  int64_t row = 0;
  for (; width >= 4 && row + 4 <= rows; row += 4) {
    for (int64_t next = 0; next < width; next += 4) {
      const int64_t first = HWY_MIN(next, width - 4);
      FourFloats scaled[4];
#pragma GCC unroll 4
      for (int64_t i = 0; i < 4; ++i) {
        FourDoubles numbers;
        __builtin_memcpy(&numbers, columns + (first + i) * stride + row, sizeof numbers);
        scaled[i] = __builtin_convertvector((numbers - centres[first + i]) * factors[first + i],
                                            FourFloats);
      }
      const FourFloats pairs[]{__builtin_shufflevector(scaled[0], scaled[1], 0, 4, 1, 5),
                               __builtin_shufflevector(scaled[0], scaled[1], 2, 6, 3, 7),
                               __builtin_shufflevector(scaled[2], scaled[3], 0, 4, 1, 5),
                               __builtin_shufflevector(scaled[2], scaled[3], 2, 6, 3, 7)};
#pragma GCC unroll 2
      for (int64_t i = 0; i < 2; ++i) {
        const FourFloats even = __builtin_shufflevector(pairs[i], pairs[i + 2], 0, 1, 4, 5);
        const FourFloats odd = __builtin_shufflevector(pairs[i], pairs[i + 2], 2, 3, 6, 7);
        __builtin_memcpy(y + (row + 2 * i) * width + first, &even, sizeof even);
        __builtin_memcpy(y + (row + 2 * i + 1) * width + first, &odd, sizeof odd);
      }
    }
  }
  for (; row < rows; ++row) {
    for (int64_t i = 0; i < width; ++i) {
      y[row * width + i] =
          static_cast<float>((columns[i * stride + row] - centres[i]) * factors[i]);
    }
  }
}

KILN_KERNEL Sums sums_about_first(const double* numbers, int64_t count) {
  const double shift = numbers[0];
  FourDoubles plain{}, squares{};
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    FourDoubles first, second;
    __builtin_memcpy(&first, numbers + i, sizeof first);
    __builtin_memcpy(&second, numbers + i + 4, sizeof second);
    first -= shift;
    second -= shift;
    plain += first + second;
    squares += first * first + second * second;
  }
  Sums sums{plain[0] + plain[1] + plain[2] + plain[3],
            squares[0] + squares[1] + squares[2] + squares[3]};
  for (; i < count; ++i) {
    sums.plain += numbers[i] - shift;
    sums.of_squares += (numbers[i] - shift) * (numbers[i] - shift);
  }
  return sums;
}

}  // namespace
}  // namespace kiln::runtime
