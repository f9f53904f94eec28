// The kernels that work along rows. See kernels.h.
#pragma once

#include "kernels/functions.h"

namespace kiln::runtime {
namespace {

KILN_KERNEL void activate(const Activation& activation, const float* x, int64_t count, float* y) {
  with_function(activation, [&](auto function) {
    each_vector(count, [&](int64_t i, int64_t n) { store(y + i, function(load(x + i, n)), n); });
  });
}

KILN_INLINE void activate_rows(const Activation& activation, float* y, int64_t stride, int64_t rows,
                               int64_t width) {
  if (activation.function == Activation::identity) return;
  if (stride == width) return activate(activation, y, rows * width, y);
  for (; rows-- > 0; y += stride) activate(activation, y, width, y);
}

KILN_KERNEL void finish_rows(float* y, int64_t stride, int64_t rows, int64_t width,
                             const float* bias, const float* addend, int64_t addend_stride,
                             const Activation& activation) {
  with_function(activation, [&](auto function) {
    for (int64_t row = 0; row < rows; ++row, y += stride) {
      each_vector(width, [&](int64_t i, int64_t n) {
        Floats value = load(y + i, n) + load(bias + i, n);
        if (addend) value += load(addend + row * addend_stride + i, n);
        store(y + i, function(value), n);
      });
    }
  });
}

KILN_KERNEL void combine(Binary operation, const float* x, const float* z, int64_t count,
                         float* y) {
  with_operation(operation, [&](auto function) {
    each_vector(count, [&](int64_t i, int64_t n) {
      store(y + i, function(load(x + i, n), load(z + i, n)), n);
    });
  });
}

KILN_KERNEL void choose(const float* condition, const float* x, const float* z, int64_t count,
                        float* y) {
  each_vector(count, [&](int64_t i, int64_t n) {
    store(y + i, where(are_equal(load(condition + i, n), 0), load(z + i, n), load(x + i, n)), n);
  });
}

KILN_KERNEL void layer_norm(const float* x, int64_t rows, int64_t width, float eps,
                            const float* scale, const float* shift, float* y) {
  const float share = 1 / static_cast<float>(width);
  for (; rows-- > 0; x += width, y += width) {
    // Values are taken relative to the first, so that a large mean costs no precision.
    const float first = x[0];
    Floats sum{};
    each_vector(width,
                [&](int64_t i, int64_t n) { sum += first_lanes(n, load(x + i, n) - first); });
    const float mean = total(sum) * share;
    Floats squares{};
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats distance = first_lanes(n, load(x + i, n) - first - mean);
      squares = multiply_add(distance, distance, squares);
    });
    const float factor = 1 / __builtin_sqrtf(total(squares) * share + eps);
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats normal = (load(x + i, n) - first - mean) * factor;
      store(y + i, multiply_add(normal, load(scale + i, n), load(shift + i, n)), n);
    });
  }
}

KILN_KERNEL void rms_norm(const float* x, int64_t rows, int64_t width, float eps,
                          const float* scale, float* y) {
  for (; rows-- > 0; x += width, y += width) {
    Floats squares{};
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats values = load(x + i, n);
      squares = multiply_add(values, values, squares);
    });
    const float factor = 1 / __builtin_sqrtf(total(squares) / static_cast<float>(width) + eps);
    each_vector(width, [&](int64_t i, int64_t n) {
      store(y + i, load(x + i, n) * factor * load(scale + i, n), n);
    });
  }
}

KILN_KERNEL void softmax(const float* x, int64_t rows, int64_t width, float factor, bool as_log,
                         float* y) {
  for (; rows-- > 0; x += width, y += width) {
    const auto scores = [&](int64_t i, int64_t n) {
      return first_lanes(n, load(x + i, n) * factor, -__builtin_inff());
    };
    // The maximum need not propagate NaN, since a NaN reaches the sum anyway.
    FloatVector highest = hn::Set(of_floats, -__builtin_inff());
    each_vector(width, [&](int64_t i, int64_t n) { highest = hn::Max(highest, scores(i, n).v); });
    const Floats peak = hn::MaxOfLanes(of_floats, highest);
    Floats sum{};
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats lowered = scores(i, n) - peak;
      const Floats weight = exp_of(lowered);
      sum += weight;
      store(y + i, as_log ? lowered : weight, n);
    });
    const float shift = as_log ? __builtin_logf(total(sum)) : 0;
    const float share = as_log ? 1 : 1 / total(sum);
    each_vector(width, [&](int64_t i, int64_t n) {
      store(y + i, multiply_add(load(y + i, n), share, -shift), n);
    });
  }
}

KILN_KERNEL void gather_rows(const float* x, int64_t stride, const int32_t* rows, int64_t count,
                             int64_t width, float* y) {
  if (width == 1) {
    for (int64_t i = 0; i < count; ++i) y[i] = rows[i] < 0 ? 0 : x[rows[i] * stride];
    return;
  }
  for (; count-- > 0; ++rows, y += width) {
    const int64_t row = *rows;
    each_vector(width, [&](int64_t i, int64_t n) {
      store(y + i, row < 0 ? Floats{} : load(x + row * stride + i, n), n);
    });
  }
}

KILN_KERNEL void pool_rows(const float* x, const int32_t* rows, int64_t count, int64_t width,
                           float factor, float* y) {
  each_vector(width, [&](int64_t i, int64_t n) {
    Floats pooled = factor == 0 ? -__builtin_inff() : 0;
    for (int64_t tap = 0; tap < count; ++tap) {
      if (rows[tap] < 0) continue;
      const Floats value = load(x + rows[tap] * width + i, n);
      pooled = factor == 0 ? greater(pooled, value) : pooled + value;
    }
    store(y + i, factor == 0 ? pooled : pooled * factor, n);
  });
}

KILN_KERNEL void reduce_rows(const float* x, int64_t rows, int64_t width, const float* factors,
                             float* y) {
  for (; rows-- > 0; x += width, ++factors, ++y) {
    const Floats neutral = *factors == 0 ? -__builtin_inff() : 0;
    Floats pooled = neutral;
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats value = first_lanes(n, load(x + i, n), neutral);
      pooled = *factors == 0 ? greater(pooled, value) : pooled + value;
    });
    *y = *factors == 0 ? greatest(pooled) : total(pooled) * *factors;
  }
}

// Both cells use two short loops, so that the processor can overlap their dependency chains.
KILN_KERNEL void lstm_cells(const float* gates, int64_t rows, int64_t width, const float* old_cell,
                            float* cell, float* hidden) {
  for (int64_t row = rows; row-- > 0;) {
    each_vector(width, [&](int64_t i, int64_t n) {
      const auto gate = [&](int64_t index) {
        return load(gates + (4 * row + index) * width + i, n);
      };
      const Floats kept = load(old_cell + row * width + i, n) / (1 + Exponential(-gate(1)).value());
      store(cell + row * width + i, kept + gated_tanh(gate(0), gate(2)), n);
    });
  }
  for (int64_t row = 0; row < rows; ++row) {
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats gate = load(gates + (4 * row + 3) * width + i, n);
      store(hidden + row * width + i, gated_tanh(gate, load(cell + row * width + i, n)), n);
    });
  }
}

KILN_KERNEL void gru_cells(const float* of_input, int64_t stride, float* of_hidden, int64_t rows,
                           int64_t width, const float* old_hidden, float* hidden) {
  for (int64_t row = 0; row < rows; ++row) {
    float* gates = of_hidden + 3 * row * width;
    each_vector(2 * width, [&](int64_t i, int64_t n) {
      store(gates + i, sigmoid_of(load(of_input + row * stride + i, n) + load(gates + i, n)), n);
    });
  }
  for (int64_t row = rows; row-- > 0;) {
    each_vector(width, [&](int64_t i, int64_t n) {
      const auto gate = [&](int64_t index) {
        return load(of_hidden + (3 * row + index) * width + i, n);
      };
      const Floats given = load(of_input + row * stride + 2 * width + i, n);
      const Floats fresh = tanh_of(multiply_add(gate(0), gate(2), given));
      const Floats old = load(old_hidden + row * width + i, n);
      store(hidden + row * width + i, multiply_add(gate(1), old - fresh, fresh), n);
    });
  }
}

}  // namespace
}  // namespace kiln::runtime
