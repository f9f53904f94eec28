// Kiln's vector kernels, for plans, for training and for encoding columns. They are compiled once
// for each instruction set, and `kernels()` gives those for this processor.
//
// The kernels call no inline function of the standard library: the linker might keep their copy of
// that function for all callers, and run it on a processor that lacks the instruction set.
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

// A linear layer's packed weights, in the layout KC<block>k (tensor/layout.h). A panel holds the
// weights of `block` outputs, and a line of a panel holds those for one input. With a block of 1,
// the weights are plain floats, outputs x inputs. If the Multiplier's depth is over 1, a line
// interleaves that many inputs for each output, and the last line is padded with zeros.
struct Panels {
  const void* weights;
  // Each output's scale, for int8. `scale`, `totals` and `bias` are padded to whole blocks.
  const float* scale;
  const int32_t* totals;  // the sum of each output's weights, for int8
  const float* bias;
  int64_t in, out, block;
  Precision precision;
  bool skips_zeros;  // pays if many inputs are zero; needs `in` <= `most_skipped`
};

inline constexpr int64_t most_skipped = 2048;
// Past this many inputs, a sum of products of int8 could overflow.
inline constexpr int64_t most_int8_inputs = INT32_MAX / (127 * 127);

// The operands of y = activation(weights * x + bias + addend), for `count` rows. y must not alias
// x.
struct Rows {
  const float* x;
  int64_t count;
  float* y;
  int64_t y_stride;
  const float* addend;  // may be null
  int64_t addend_stride;
  float* scratch;
  // Reverses the order of the panels. Set on alternate calls, it starts with those still in cache.
  bool backwards;
};

// A matrix-multiplication kernel for packed weights, in one precision of arithmetic.
struct Multiplier {
  const char* name;
  int64_t depth;         // the inputs that one instruction multiplies for each output
  int64_t scratch_rows;  // needs scratch for this many rows of x, each with 32 more floats
  void (*multiply)(const Panels&, const Activation&, const Rows&);
};

struct MatrixView {
  const float* data;
  int64_t row_stride, column_stride;
};

// The floats of scratch that Kernels::product needs for a transposed right operand.
constexpr int64_t product_scratch(int64_t depth) { return (depth + 16) * 64; }

// For each feature, a piecewise-linear function of it that gives `width` values. It is constant
// beyond the outer knots.
struct Curves {
  const float* knots;  // features x count, ascending; the count is at least 2
  int64_t features, count, width;
};

// The sum, and the sum of squares, of each number minus the first number.
struct Sums {
  double plain, of_squares;
};

// The kernels for one instruction set. Unless a comment says otherwise, an output may alias an
// input, and no pointer may be null.
struct Kernels {
  const char* name;
  int64_t tile_width;  // the outputs that a product of several rows computes at a time
  // `floats` takes weights of any precision. The others quantise x to the weights' precision.
  Multiplier floats, bfloat16, int8;
  // Converts one panel of bfloat16 or int8 weights to floats.
  void (*widen)(const Panels&, int64_t panel, float* floats);
  // The epilogue: applies bias, addend and activation to `width` columns of products already in y.
  void (*finish_rows)(float* y, int64_t stride, int64_t rows, int64_t width, const float* bias,
                      const float* addend, int64_t addend_stride, const Activation&);
  // result = left * right + bias, for matrices that fit in the cache. `left` is rows x depth, and
  // the result is contiguous. `bias` is a row, or null. One of `right`'s strides must be 1. Unless
  // its column stride is, `scratch` must hold `product_scratch(depth)` floats.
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
  // The softmax, or log-softmax, of each row of factor * x.
  void (*softmax)(const float* x, int64_t rows, int64_t width, float factor, bool as_log, float* y);
  // Copies the listed rows of x, which are `stride` apart, into a contiguous y. Row -1 is zeros.
  void (*gather_rows)(const float* x, int64_t stride, const int32_t* rows, int64_t count,
                      int64_t width, float* y);
  // The elementwise maximum of the listed rows if `factor` is 0, and otherwise their sum times
  // `factor`. Row -1 is skipped.
  void (*pool_rows)(const float* x, const int32_t* rows, int64_t count, int64_t width, float factor,
                    float* y);
  // Reduces each row to one value in the same way: its maximum, or its sum times its own factor.
  void (*reduce_rows)(const float* x, int64_t rows, int64_t width, const float* factors, float* y);
  // One time step. The gates are in PyTorch's order. `of_input` and `of_hidden` are the GRU's input
  // and hidden projections: the rows of the first are `stride` apart, and the second is
  // overwritten. The new states may alias the old, in place or shifted by one row.
  void (*lstm_cells)(const float* gates, int64_t rows, int64_t width, const float* old_cell,
                     float* cell, float* hidden);
  void (*gru_cells)(const float* of_input, int64_t stride, float* of_hidden, int64_t rows,
                    int64_t width, const float* old_hidden, float* hidden);
  // x is rows x features. `values` holds the functions' values at the knots: features x count x
  // width.
  void (*interpolate)(const Curves&, const float* values, const float* x, int64_t rows, float* y);
  // The backward pass: given y's gradient `of_y`, adds the gradient of `values` to `of_values`.
  void (*add_knot_gradients)(const Curves&, const float* of_y, const float* x, int64_t rows,
                             float* of_values);
  // ReLU, and then dropout with the probability p, by a hash of the seed and each position.
  void (*relu_and_drop)(const float* x, int64_t count, float p, uint64_t seed, float* y);
  // `factor` times x where `gate` is above 0, and else 0.
  void (*pass_where_positive)(const float* gate, const float* x, int64_t count, float factor,
                              float* y);

  // Writes items - origin. False if the count is not a multiple of 8, or an item is not finite.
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
