// The kernels that multiply by packed weights. See kernels.h.
//
// Multiplying one row reads each weight once, so it is bound by cache bandwidth, and gets faster
// only by reading less: quantised weights, and none for an input that is zero. Several rows share
// each load, and are bound by arithmetic.
//
// The loops are written once, over a policy struct, `Arithmetic`. It says how to `load` a vector
// from a line of weights (see Panels), `broadcast` the line's inputs, `add` their product to an
// accumulator, and convert a `finished` accumulator to floats.
#pragma once

#include "kernels/rows.h"

namespace kiln::runtime {
namespace {

// A tile's accumulators and operands just fill the vector registers.
constexpr int tile_rows = 6;
constexpr int tile_vectors = lanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;

KILN_INLINE Floats widened(const float* weights) { return load(weights); }

KILN_INLINE Floats widened(const uint16_t* weights) {
  const auto bits = hn::LoadU(hn::Rebind<uint16_t, hn::ScalableTag<float>>(), weights);
  return hn::BitCast(of_floats,
                     hn::ShiftLeft<16>(hn::PromoteTo(hn::ScalableTag<uint32_t>(), bits)));
}

KILN_INLINE Floats widened(const int8_t* weights) {
  const auto whole = hn::LoadU(hn::Rebind<int8_t, hn::ScalableTag<float>>(), weights);
  return hn::ConvertTo(of_floats, hn::PromoteTo(of_ints, whole));
}

// Arithmetic in floats, on weights of any precision.
template <class Stored>
struct FloatArithmetic {
  using Weight = Stored;
  using Input = float;
  static constexpr int depth = 1;

  KILN_INLINE static FloatVector zero() { return hn::Zero(of_floats); }
  KILN_INLINE static FloatVector load(const Weight* weights) { return widened(weights).v; }
  KILN_INLINE static FloatVector broadcast(const Input* x) { return hn::Set(of_floats, *x); }
  KILN_INLINE static FloatVector add(FloatVector x, FloatVector weights, FloatVector sum) {
    return hn::MulAdd(x, weights, sum);
  }
  KILN_INLINE static Floats finished(Floats sum, const Panels& panels, int64_t at, const Input*) {
    return sizeof(Weight) == 1 ? sum * runtime::load(panels.scale + at) : sum;
  }
};

// Rows of x, converted to the input type of `Arithmetic`.
template <class Arithmetic>
struct InputRows {
  const typename Arithmetic::Input* x;
  int64_t stride;
};

template <class Arithmetic>
KILN_INLINE int64_t lines_of(const Panels& panels) {
  return (panels.in + Arithmetic::depth - 1) / Arithmetic::depth;
}

// The address of an output's weight in the first line of its panel.
template <class Arithmetic>
KILN_INLINE const auto* weights_from(const Panels& panels, int64_t output) {
  const int64_t within = output & (panels.block - 1);
  return static_cast<const typename Arithmetic::Weight*>(panels.weights) +
         ((output - within) * lines_of<Arithmetic>(panels) + within) * Arithmetic::depth;
}

// Writes a vector of one row's results. Any activation but relu is left to the caller.
KILN_INLINE void put_results(Floats products, const Panels& panels, const Rows& rows, int64_t row,
                             int64_t at, int64_t count, bool rectifies) {
  Floats value = products + load(panels.bias + at);
  if (rows.addend) value += load(rows.addend + row * rows.addend_stride + at, count);
  store(rows.y + row * rows.y_stride + at, rectifies ? at_least(value, 0) : value, count);
}

// Multiplies one row by `count` lines of each panel. `position(i)` gives the index of the ith line.
template <class Arithmetic, int block, class Position>
KILN_INLINE void multiply_lines(const Panels& panels, const typename Arithmetic::Input* x,
                                int64_t count, Position position, const Rows& row, bool rectifies) {
  // Eight independent accumulators hide the latency of an addition.
  constexpr int vectors = HWY_MIN(block / lanes, 8);
  constexpr int ways = vectors == 8 ? 1 : vectors == 4 ? 2 : 4;
  constexpr int64_t width = int64_t{vectors} * lanes;
  const int64_t last = (panels.out - 1) / width * width;
  for (int64_t done = 0; done <= last; done += width) {
    const int64_t first = row.backwards ? last - done : done;
    const auto* weights = weights_from<Arithmetic>(panels, first);
    decltype(Arithmetic::zero()) sums[ways][vectors];
#pragma GCC unroll 16
    for (int i = 0; i < ways * vectors; ++i) sums[i / vectors][i % vectors] = Arithmetic::zero();
    const auto add_line = [&](int way, int64_t line) {
      const auto factor = Arithmetic::broadcast(x + line * Arithmetic::depth);
#pragma GCC unroll 8
      for (int64_t v = 0; v < vectors; ++v) {
        const auto some =
            Arithmetic::load(weights + (line * block + v * lanes) * Arithmetic::depth);
        sums[way][v] = Arithmetic::add(factor, some, sums[way][v]);
      }
    };
    int64_t line = 0;
    for (; line + ways <= count; line += ways) {
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way) add_line(way, position(line + way));
    }
    for (; line < count; ++line) add_line(0, position(line));

#pragma GCC unroll 8
    for (int64_t v = 0; v < vectors; ++v) {
      const int64_t at = first + v * lanes;
      if (at >= panels.out) break;
      auto sum = sums[0][v];
#pragma GCC unroll 4
      for (int way = 1; way < ways; ++way) sum = hn::Add(sum, sums[way][v]);
      put_results(Arithmetic::finished(sum, panels, at, x), panels, row, 0, at, panels.out - at,
                  rectifies);
    }
  }
}

// The positions of the inputs that are not zero, which includes NaN.
KILN_INLINE int64_t list_nonzero(const float* x, int64_t count, int32_t* positions) {
  int64_t found = 0;
  IntVector numbers = hn::Iota(of_ints, 0);
  each_vector(count, [&](int64_t i, int64_t n) {
    const auto kept = hn::RebindMask(of_ints, hn::Not(are_equal(load(x + i, n), 0)));
    // Not CompressStore, whose instruction is slow on AMD's processors.
    hn::StoreU(hn::Compress(numbers, kept), of_ints, positions + found);
    found += static_cast<int64_t>(hn::CountTrue(of_ints, kept));
    numbers = hn::Add(numbers, hn::Set(of_ints, lanes));
  });
  return found;
}

template <class Arithmetic, int block>
KILN_KERNEL void multiply_row_as(const Panels& panels, const typename Arithmetic::Input* x,
                                 const Rows& given, bool rectifies) {
  const Rows row = given;  // a local copy, so that the compiler knows y cannot alias it
  if constexpr (Arithmetic::depth == 1) {
    if (panels.skips_zeros) {
      int32_t positions[most_skipped + lanes];
      const auto listed = [&](int64_t line) -> int64_t { return positions[line]; };
      const int64_t count = list_nonzero(x, panels.in, positions);
      return multiply_lines<Arithmetic, block>(panels, x, count, listed, row, rectifies);
    }
  }
  const auto every = [](int64_t line) { return line; };
  multiply_lines<Arithmetic, block>(panels, x, lines_of<Arithmetic>(panels), every, row, rectifies);
}

// Computes `vectors` vectors of outputs from output `first`, for `height` rows from row `top`.
template <class Arithmetic, int height, int vectors>
KILN_KERNEL void multiply_tile(const Panels& given, InputRows<Arithmetic> inputs, const Rows& all,
                               int64_t top, int64_t first, bool rectifies) {
  const auto* weights = weights_from<Arithmetic>(given, first);
  const auto* x = inputs.x + top * inputs.stride;
  decltype(Arithmetic::zero()) sums[height][vectors];
#pragma GCC unroll 24
  for (int i = 0; i < height * vectors; ++i) sums[i / vectors][i % vectors] = Arithmetic::zero();
  const int64_t line_stride = given.block * Arithmetic::depth;
  const auto* end = x + lines_of<Arithmetic>(given) * Arithmetic::depth;
  for (const auto* next = x; next < end; next += Arithmetic::depth, weights += line_stride) {
    decltype(Arithmetic::load(weights)) line[vectors];
#pragma GCC unroll 4
    for (int64_t v = 0; v < vectors; ++v)
      line[v] = Arithmetic::load(weights + v * lanes * Arithmetic::depth);
#pragma GCC unroll 6
    for (int64_t row = 0; row < height; ++row) {
      const auto factor = Arithmetic::broadcast(next + row * inputs.stride);
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v)
        sums[row][v] = Arithmetic::add(factor, line[v], sums[row][v]);
    }
  }

  // Local copies, so that the compiler knows that stores to y cannot alias them.
  const Panels panels = given;
  const Rows rows = all;
  const auto put_all = [&](auto count_at) {
#pragma GCC unroll 24
    for (int64_t i = 0; i < int64_t{height} * vectors; ++i) {
      const int64_t row = i / vectors, at = first + i % vectors * lanes;
      if (count_at(at) <= 0) continue;
      const Floats products =
          Arithmetic::finished(sums[row][i % vectors], panels, at, x + row * inputs.stride);
      put_results(products, panels, rows, top + row, at, count_at(at), rectifies);
    }
  };
  if (first + int64_t{vectors} * lanes <= panels.out) return put_all([](int64_t) { return lanes; });
  put_all([&](int64_t at) { return panels.out - at; });
}

// Needs two rows or more. A panel's weights stay in the L1 cache across all the rows.
template <class Arithmetic, int vectors>
void multiply_tiles(const Panels& panels, InputRows<Arithmetic> inputs, const Rows& rows,
                    bool rectifies) {
  constexpr decltype(&multiply_tile<Arithmetic, 2, vectors>) by_height[]{
      nullptr,
      nullptr,
      multiply_tile<Arithmetic, 2, vectors>,
      multiply_tile<Arithmetic, 3, vectors>,
      multiply_tile<Arithmetic, 4, vectors>,
      nullptr,
      multiply_tile<Arithmetic, tile_rows, vectors>};
  // The next tile's height, by the rows left. Very short tiles would leave the FMA units idle.
  constexpr int heights[]{0, 0, 2, 3, 4, 3, 6, 4, 4};
  for (int64_t first = 0; first < panels.out; first += int64_t{vectors} * lanes) {
    for (int64_t top = 0, height = 0; top < rows.count; top += height) {
      height = rows.count - top > 8 ? tile_rows : heights[rows.count - top];
      by_height[height](panels, inputs, rows, top, first, rectifies);
    }
  }
}

KILN_INLINE Rows rows_from(Rows rows, const Panels& panels, int64_t first, int64_t count) {
  rows.x += first * panels.in;
  rows.count = count;
  rows.y += first * rows.y_stride;
  if (rows.addend) rows.addend += first * rows.addend_stride;
  return rows;
}

// This many rows of x and y stay in the L2 cache.
constexpr int64_t rows_at_once = 96;

template <class Arithmetic>
KILN_INLINE void multiply_inputs(const Panels& panels, const Activation& activation,
                                 InputRows<Arithmetic> inputs, const Rows& rows) {
  const bool rectifies = activation.function == Activation::relu;
  if (rows.count > 1) {
    constexpr int for_16 = HWY_MIN(tile_vectors, 16 / lanes);
    constexpr int for_32 = HWY_MIN(tile_vectors, 32 / lanes);
    const auto multiply = panels.block == 64   ? multiply_tiles<Arithmetic, tile_vectors>
                          : panels.block == 32 ? multiply_tiles<Arithmetic, for_32>
                                               : multiply_tiles<Arithmetic, for_16>;
    multiply(panels, inputs, rows, rectifies);
  } else {
    const auto multiply = panels.block == 64   ? multiply_row_as<Arithmetic, 64>
                          : panels.block == 32 ? multiply_row_as<Arithmetic, 32>
                                               : multiply_row_as<Arithmetic, 16>;
    multiply(panels, inputs.x, rows, rectifies);
  }
  if (!rectifies) activate_rows(activation, rows.y, rows.y_stride, rows.count, panels.out);
}

// For panels with a block of 1.
KILN_KERNEL void multiply_by_dots(const Panels& panels, const Rows& rows) {
  for (int64_t row = 0; row < rows.count; ++row) {
    const Rows one = rows_from(rows, panels, row, 1);
    const auto* weights = static_cast<const float*>(panels.weights);
    for (int64_t output = 0; output < panels.out; ++output, weights += panels.in) {
      constexpr int64_t ways = 4;  // independent accumulators
      Floats sums[ways];
      const auto add = [&](int64_t way, int64_t i, int64_t n) {
        sums[way] = multiply_add(load(one.x + i, n), load(weights + i, n), sums[way]);
      };
      int64_t done = 0;
      for (; done + ways * lanes <= panels.in; done += ways * lanes) {
#pragma GCC unroll 4
        for (int64_t way = 0; way < ways; ++way) add(way, done + way * lanes, lanes);
      }
      each_vector(panels.in - done, [&](int64_t i, int64_t n) { add(0, done + i, n); });
      one.y[output] = total((sums[0] + sums[1]) + (sums[2] + sums[3])) + panels.bias[output] +
                      (one.addend ? one.addend[output] : 0);
    }
  }
}

template <class Use>
KILN_INLINE void with_weight_type(Precision precision, Use use) {
  if (precision == Precision::float32) return use(float{});
  precision == Precision::bfloat16 ? use(uint16_t{}) : use(int8_t{});
}

[[maybe_unused]] void multiply_floats(const Panels& panels, const Activation& activation,
                                      const Rows& rows) {
  if (panels.block == 1) {
    multiply_by_dots(panels, rows);
    return activate_rows(activation, rows.y, rows.y_stride, rows.count, panels.out);
  }
  with_weight_type(panels.precision, [&]<class Weight>(Weight) {
    if (rows.count <= rows_at_once) {
      return multiply_inputs<FloatArithmetic<Weight>>(panels, activation, {rows.x, panels.in},
                                                      rows);
    }
    for (int64_t first = 0; first < rows.count; first += rows_at_once) {
      const Rows some = rows_from(rows, panels, first, HWY_MIN(rows_at_once, rows.count - first));
      multiply_inputs<FloatArithmetic<Weight>>(panels, activation, {some.x, panels.in}, some);
    }
  });
}

KILN_KERNEL void widen(const Panels& panels, int64_t panel, float* floats) {
  with_weight_type(panels.precision, [&]<class Weight>(Weight) {
    const int64_t count = panels.in * panels.block;
    const Weight* weights = static_cast<const Weight*>(panels.weights) + panel * count;
    for (int64_t i = 0; i < count; i += lanes) {
      const int64_t output = panel * panels.block + (i & (panels.block - 1));
      store(floats + i,
            FloatArithmetic<Weight>::finished(widened(weights + i), panels, output, nullptr));
    }
  });
}

}  // namespace
}  // namespace kiln::runtime
