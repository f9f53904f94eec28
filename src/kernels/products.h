// The kernels that multiply by weights. See kernels.h.
// One row's product reads each weight once, so the cache sets its speed, and the way to be faster
// is to read less: narrow weights, and none for an input that is zero.
#pragma once

#include "kernels/rows.h"

namespace kiln::runtime {
namespace {

KILN_INLINE Floats widened(const float* weights) { return load(weights); }

// GCC 12 makes poor code of __builtin_convertvector on narrow lanes.
KILN_INLINE Floats widened(const uint16_t* weights) {
#if defined(__AVX512F__)
  const auto bits = _mm512_maskz_cvtepu16_epi32(0xffff, _mm256_loadu_epi16(weights));
#elif defined(__AVX2__)
  const auto bits =
      _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(weights)));
#else
  const Ints bits{weights[0], weights[1], weights[2], weights[3]};
#endif
  return same_bits<Floats>(same_bits<Ints>(bits) << 16);
}

KILN_INLINE Floats widened(const int8_t* weights) {
#if defined(__AVX512F__)
  const auto whole = _mm512_maskz_cvtepi8_epi32(0xffff, _mm_loadu_epi8(weights));
#elif defined(__AVX2__)
  const auto whole = _mm256_cvtepi8_epi32(_mm_loadu_si64(weights));
#else
  const Ints whole{weights[0], weights[1], weights[2], weights[3]};
#endif
  return __builtin_convertvector(same_bits<Ints>(whole), Floats);
}

// For each mask of eight lanes, the numbers of the lanes that it has, a byte each.
struct LanesOfMasks {
  constexpr LanesOfMasks() {
    for (int mask = 0; mask < 256; ++mask) {
      for (int lane = 7; lane >= 0; --lane) {
        if (mask >> lane & 1) of[mask] = of[mask] << 8 | lane;
      }
    }
  }
  uint64_t of[256]{};
};

// The positions of the inputs that are not zero, which includes NaN.
KILN_INLINE int64_t list_nonzero(const float* x, int64_t count, int32_t* positions) {
  int64_t found = 0;
#if defined(__AVX512F__)
  each_vector(count, [&](int64_t i, int64_t n) {
    const __mmask16 kept = _mm512_cmp_ps_mask(load(x + i, n), Floats{}, _CMP_NEQ_UQ);
    const auto numbers = same_bits<__m512i>(lane_numbers() + static_cast<int32_t>(i));
    _mm512_storeu_si512(positions + found, _mm512_mask_compress_epi32(numbers, kept, numbers));
    found += __builtin_popcount(kept);
  });
#elif defined(__AVX2__)
  static constexpr LanesOfMasks masks;
  each_vector(count, [&](int64_t i, int64_t n) {
    const int kept = _mm256_movemask_ps(_mm256_cmp_ps(load(x + i, n), Floats{}, _CMP_NEQ_UQ));
    const auto numbers = same_bits<Ints>(_mm256_cvtepu8_epi32(_mm_loadu_si64(&masks.of[kept])));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(positions + found),
                        same_bits<__m256i>(numbers + static_cast<int32_t>(i)));
    found += __builtin_popcount(kept);
  });
#else
  for (int32_t i = 0; i < count; ++i) {
    positions[found] = i;
    found += x[i] != 0;
  }
#endif
  return found;
}

// `position` gives the input for each of `count` lines.
template <class Weight, int block, class Position>
KILN_INLINE void multiply_panels(const Panels& panels, const float* x, int64_t count,
                                 Position position, const float* addend, bool rectifies,
                                 bool backwards, float* y) {
  constexpr int vectors = block / lanes;
  // Eight sums are in flight, to hide the time that an addition takes.
  constexpr int ways = vectors >= 8 ? 1 : vectors >= 3 ? 2 : 4;
  const int64_t last = (panels.out - 1) / block * block;
  for (int64_t done = 0; done <= last; done += block) {
    const int64_t first = backwards ? last - done : done;
    const Weight* panel = static_cast<const Weight*>(panels.weights) + first * panels.in;
    Floats sums[ways][vectors]{};
    const auto add_line = [&](int way, int64_t input) {
      const Floats factor = all(x[input]);
#pragma GCC unroll 16
      for (int v = 0; v < vectors; ++v)
        sums[way][v] += factor * widened(panel + input * block + v * lanes);
    };
    int64_t line = 0;
    for (; line + ways <= count; line += ways) {
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way) add_line(way, position(line + way));
    }
    for (; line < count; ++line) add_line(0, position(line));

#pragma GCC unroll 16
    for (int v = 0; v < vectors; ++v) {
      const int64_t at = first + int64_t{v} * lanes;
      if (at >= panels.out) break;
      Floats value = sums[0][v];
#pragma GCC unroll 4
      for (int way = 1; way < ways; ++way) value += sums[way][v];
      if constexpr (sizeof(Weight) == 1) value *= load(panels.scale + at);
      value += load(panels.bias + at);
      if (addend) value += load(addend + at, panels.out - at);
      store(y + at, rectifies ? at_least(value, 0) : value, panels.out - at);
    }
  }
}

template <class Weight, int block>
KILN_KERNEL void row_product_as(const Panels& panels, const float* x, const float* addend,
                                bool rectifies, bool backwards, float* y) {
  if (!panels.skips_zeros) {
    const auto every = [](int64_t line) { return line; };
    return multiply_panels<Weight, block>(panels, x, panels.in, every, addend, rectifies, backwards,
                                          y);
  }
  int32_t positions[most_skipped + lanes];
  const auto listed = [&](int64_t line) -> int64_t { return positions[line]; };
  const int64_t count = list_nonzero(x, panels.in, positions);
  multiply_panels<Weight, block>(panels, x, count, listed, addend, rectifies, backwards, y);
}

KILN_KERNEL void dot_products(const Panels& panels, const float* x, const float* addend, float* y) {
  const auto* weights = static_cast<const float*>(panels.weights);
  for (int64_t output = 0; output < panels.out; ++output, weights += panels.in) {
    constexpr int64_t ways = 4;  // sums in flight
    Floats sums[ways]{};
    int64_t done = 0;
    for (; done + ways * lanes <= panels.in; done += ways * lanes) {
#pragma GCC unroll 4
      for (int64_t way = 0; way < ways; ++way) {
        sums[way] += load(x + done + way * lanes) * load(weights + done + way * lanes);
      }
    }
    each_vector(panels.in - done, [&](int64_t i, int64_t n) {
      sums[0] += load(x + done + i, n) * load(weights + done + i, n);
    });
    y[output] = total((sums[0] + sums[1]) + (sums[2] + sums[3])) + panels.bias[output] +
                (addend ? addend[output] : 0);
  }
}

template <class Use>
KILN_INLINE void with_weight_type(Precision precision, Use use) {
  if (precision == Precision::float32) return use(float{});
  precision == Precision::bfloat16 ? use(uint16_t{}) : use(int8_t{});
}

inline void row_product(const Panels& panels, const float* x, const float* addend,
                        const Activation& activation, bool backwards, float* y) {
  const bool rectifies = activation.function == Activation::relu && panels.block > 1;
  if (panels.block == 1) {
    dot_products(panels, x, addend, y);
  } else {
    with_weight_type(panels.precision, [&]<class Weight>(Weight) {
      const auto multiply_row = panels.block == 64   ? row_product_as<Weight, 64>
                                : panels.block == 32 ? row_product_as<Weight, 32>
                                                     : row_product_as<Weight, 16>;
      multiply_row(panels, x, addend, rectifies, backwards, y);
    });
  }
  if (!rectifies && activation.function != Activation::identity)
    activate(activation, y, panels.out, y);
}

KILN_KERNEL void widen(const Panels& panels, int64_t panel, float* floats) {
  with_weight_type(panels.precision, [&]<class Weight>(Weight) {
    const int64_t count = panels.in * panels.block;
    const Weight* weights = static_cast<const Weight*>(panels.weights) + panel * count;
    for (int64_t i = 0; i < count; i += lanes) {
      Floats value = widened(weights + i);
      if constexpr (sizeof(Weight) == 1) {
        value *= load(panels.scale + panel * panels.block + (i & (panels.block - 1)));
      }
      store(floats + i, value);
    }
  });
}

KILN_KERNEL void product(const ProductShape& shape, const float* a, const float* b, float* c) {
  for (int row = 0; row < shape.n; ++row, b += shape.ldb, c += shape.ldc) {
    each_vector(shape.m, [&](int64_t i, int64_t n) {
      Floats sum{};
      for (int64_t line = 0; line < shape.k; ++line)
        sum += b[line] * load(a + line * shape.lda + i, n);
      store(c + i, sum, n);
    });
  }
}

constexpr Kernels kernels_named(const char* name) {
  return {name,      row_product, widen,      product,  finish_rows, activate,
          combine,   choose,      layer_norm, rms_norm, softmax,     gather_rows,
          pool_rows, reduce_rows, lstm_cell,  gru_cell};
}

}  // namespace
}  // namespace kiln::runtime
