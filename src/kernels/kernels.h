// Kiln's vector kernels, for plans, for training and for encoding columns. They are compiled once
// for each instruction set, and `kernels()` gives those for this processor.
//
// The kernels call no inline function of the standard library: the linker might keep their copy of
// it, and run it on a processor that lacks the set.
#pragma once

#include <cstdint>

namespace kiln::runtime {

struct Activation {
  enum Function : uint8_t {
    identity,
    relu,
    clamp,  // from a to b
    leaky,  // a * x below zero
    elu,    // c * x above zero, else a * (exp(b * x) - 1)
    gelu,
    silu,
    mish,
    sigmoid,
    tanh,
    softplus,  // with beta a and threshold b
    softsign,
    logsigmoid,
    tanhshrink,
    hardshrink,  // within a of zero
    softshrink,
    threshold,  // b at or below a
    gelu_tanh,
    abs,
    sqrt,
    exp,
    log,
    erf,
    sin,
    cos,
    floor,
    round,  // halves to even
  };

  Function function = identity;
  float a = 0, b = 0, c = 0;
};

// A comparison gives 1 or 0. The maximum and the minimum of a null are null.
enum class Binary : uint8_t {
  add,
  subtract,
  multiply,
  divide,
  power,
  maximum,
  minimum,
  less,
  at_most,
  equal,
  differs,
};

enum class Precision : uint8_t { float32, bfloat16, int8 };

// A linear layer's weights as KC<block>k: for each block of outputs, a line for each input. With a
// block of 1, they are floats as KC. For a Multiplier whose depth is over 1, a line has that many
// inputs side by side for each output, and the last line is padded with zeros.
struct Panels {
  const void* weights;
  const float* scale;     // of each output, for int8. These three are padded to whole blocks.
  const int32_t* totals;  // of each output's weights, for int8
  const float* bias;
  int64_t in, out, block;
  Precision precision;
  bool skips_zeros;  // worth it if many inputs are zero; for at most `most_skipped` inputs
};

inline constexpr int64_t most_skipped = 2048;
// Past this many inputs, a sum of products of int8 could overflow.
inline constexpr int64_t most_int8_inputs = INT32_MAX / (127 * 127);

// Rows to be multiplied by weights: y = activation(weights * x + bias + addend). y is not x.
struct Rows {
  const float* x;
  int64_t count;
  float* y;
  int64_t y_stride;
  const float* addend;  // may be null
  int64_t addend_stride;
  float* scratch;
  // Taking the panels backwards on every other call finds the last of them still in the cache.
  bool backwards;
};

// One arithmetic for products with weights.
struct Multiplier {
  const char* name;
  int64_t depth;         // the inputs that one instruction multiplies for each output
  int64_t scratch_rows;  // it needs scratch for so many rows of x, each 32 floats longer
  void (*multiply)(const Panels&, const Activation&, const Rows&);
};

struct MatrixView {
  const float* data;
  int64_t row_stride, column_stride;
};

constexpr int64_t product_scratch(int64_t depth) { return (depth + 16) * 64; }

// For each feature, a piecewise-linear function of it that gives `width` values. It is constant
// beyond the outer knots.
struct Curves {
  const float* knots;  // features x count, ascending; the count is at least 2
  int64_t features, count, width;
};

// Of numbers less the first of them.
struct Sums {
  double plain, of_squares;
};

// Unless said otherwise, a result may be written over an operand, and a pointer may not be null.
struct Kernels {
  const char* name;
  int64_t tile_width;  // the outputs that a product of several rows computes at a time
  // The first takes weights of any precision. The others round x to that of their weights.
  Multiplier floats, bfloat16, int8;
  // One panel of narrow weights, as floats.
  void (*widen)(const Panels&, int64_t panel, float* floats);
  // The rest of a Multiplier's work, for `width` columns of products that are already in y.
  void (*finish_rows)(float* y, int64_t stride, int64_t rows, int64_t width, const float* bias,
                      const float* addend, int64_t addend_stride, const Activation&);
  // result = left * right + bias, for matrices that fit in the cache. `left` is rows x depth, and
  // the result is contiguous. `bias` is a row, or null. `right` has one stride of 1, and if that
  // is not its columns', it needs `product_scratch` floats.
  void (*product)(MatrixView left, MatrixView right, const float* bias, int64_t rows, int64_t depth,
                  int64_t columns, float* result, float* scratch);
  void (*activate)(const Activation&, const float* x, int64_t count, float* y);
  void (*combine)(Binary, const float* x, const float* z, int64_t count, float* y);
  // x wherever the condition is not 0, and z elsewhere.
  void (*choose)(const float* condition, const float* x, const float* z, int64_t count, float* y);
  void (*layer_norm)(const float* x, int64_t rows, int64_t width, float eps, const float* scale,
                     const float* shift, float* y);
  void (*rms_norm)(const float* x, int64_t rows, int64_t width, float eps, const float* scale,
                   float* y);
  // Of factor * x.
  void (*softmax)(const float* x, int64_t rows, int64_t width, float factor, bool as_log, float* y);
  // Rows of `width` from x, whose rows are `stride` apart, side by side. -1 gives zeros.
  void (*gather_rows)(const float* x, int64_t stride, const int32_t* rows, int64_t count,
                      int64_t width, float* y);
  // The greatest of those rows or, with a factor other than 0, that times their sum. -1 is left
  // out.
  void (*pool_rows)(const float* x, const int32_t* rows, int64_t count, int64_t width, float factor,
                    float* y);
  // The same for the `width` values of each row, with a factor for each.
  void (*reduce_rows)(const float* x, int64_t rows, int64_t width, const float* factors, float* y);
  // The gates are in PyTorch's order, and the GRU's `of_hidden` are overwritten. The rows of
  // `of_input` are `stride` apart. The new states may lie one row after the old.
  void (*lstm_cells)(const float* gates, int64_t rows, int64_t width, const float* old_cell,
                     float* cell, float* hidden);
  void (*gru_cells)(const float* of_input, int64_t stride, float* of_hidden, int64_t rows,
                    int64_t width, const float* old_hidden, float* hidden);
  // x is rows x features, and `values` are the functions' at each knot: features x count x width.
  void (*interpolate)(const Curves&, const float* values, const float* x, int64_t rows, float* y);
  // Adds the gradient of those values to `of_values`.
  void (*add_knot_gradients)(const Curves&, const float* of_y, const float* x, int64_t rows,
                             float* of_values);
  // ReLU, and then dropout with the probability p, by a hash of the seed and each position.
  void (*relu_and_drop)(const float* x, int64_t count, float p, uint64_t seed, float* y);
  // `factor` times x where `gate` is above 0, and else 0.
  void (*pass_where_positive)(const float* gate, const float* x, int64_t count, float factor,
                              float* y);

  // A column's items less `origin`. False if the count is no multiple of 8, or one is not finite.
  bool (*read_doubles)(const double* items, int64_t count, double origin, double* numbers);
  bool (*read_floats)(const float* items, int64_t count, double origin, double* numbers);
  // Turns columns, which are `stride` apart, into rows of (number - centre) * factor.
  void (*scale_into_rows)(const double* columns, int64_t stride, int64_t rows, int64_t width,
                          const double* centres, const double* factors, float* y);
  Sums (*sums_about_first)(const double* numbers, int64_t count);
};

// For the widest instruction set, unless libtorch's variable ATEN_CPU_CAPABILITY lowers it.
const Kernels& kernels();

}  // namespace kiln::runtime
