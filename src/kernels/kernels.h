// The arithmetic of plans, compiled once for each instruction set.
//
// Files that are built for a wider set than the baseline include nothing with inline functions of
// its own: the linker might keep their copy, and run it on a processor that lacks the set.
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

// A linear layer's weights as KC<block>k: for each block of outputs, a line for each input.
// With a block of 1, they are floats as KC.
struct Panels {
  const void* weights;
  const float* scale;  // of each output, for int8. This and the bias are padded to whole blocks.
  const float* bias;
  int64_t in, out, block;
  Precision precision;
  bool skips_zeros;  // worth it if many inputs are zero; for at most `most_skipped` inputs
};

inline constexpr int64_t most_skipped = 2048;

// c = b times a, for n rows of b and c, k lines of a, and m columns. The rest are strides of rows.
struct ProductShape {
  int m, n, k, lda, ldb, ldc;
};

// Unless said otherwise, a result may be written over an operand, and a pointer may not be null.
struct Kernels {
  const char* name;
  // y = activation(weights * x + bias + addend). `addend` may be null. y is not x.
  // Taking the panels backwards on every other call finds the last of them still in the cache.
  void (*row_product)(const Panels&, const float* x, const float* addend, const Activation&,
                      bool backwards, float* y);
  // One panel of narrow weights, as floats.
  void (*widen)(const Panels&, int64_t panel, float* floats);
  void (*product)(const ProductShape&, const float* a, const float* b, float* c);
  // The rest of row_product, for `width` columns of products that are already in y.
  void (*finish_rows)(float* y, int64_t stride, int64_t rows, int64_t width, const float* bias,
                      const float* addend, int64_t addend_stride, const Activation&);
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
  // The gates are in PyTorch's order. The LSTM's are overwritten.
  void (*lstm_cell)(float* gates, int64_t width, float* cell, float* hidden);
  void (*gru_cell)(const float* of_input, const float* of_hidden, int64_t width, float* hidden);
};

extern const Kernels avx512_kernels, avx2_kernels, baseline_kernels;

}  // namespace kiln::runtime
