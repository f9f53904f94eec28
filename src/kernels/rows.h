// The kernels that work along rows. See kernels.h.
#pragma once

#include "kernels/lanes.h"

namespace kiln::runtime {
namespace {

KILN_KERNEL void activate(const Activation& activation, const float* x, int64_t count, float* y) {
  with_function(activation, [&](auto function) {
    each_vector(count, [&](int64_t i, int64_t n) { store(y + i, function(load(x + i, n)), n); });
  });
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
    store(y + i, load(condition + i, n) != 0 ? load(x + i, n) : load(z + i, n), n);
  });
}

KILN_KERNEL void layer_norm(const float* x, int64_t rows, int64_t width, float eps,
                            const float* scale, const float* shift, float* y) {
  const float share = 1 / static_cast<float>(width);
  for (; rows-- > 0; x += width, y += width) {
    // Relative to the first, so that a large mean costs no digits.
    const float first = x[0];
    Floats sum{};
    each_vector(width, [&](int64_t i, int64_t n) {
      sum += first_lanes(n) ? load(x + i, n) - first : Floats{};
    });
    const float mean = total(sum) * share;
    Floats squares{};
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats distance = first_lanes(n) ? load(x + i, n) - first - mean : Floats{};
      squares += distance * distance;
    });
    const float factor = 1 / __builtin_sqrtf(total(squares) * share + eps);
    each_vector(width, [&](int64_t i, int64_t n) {
      store(y + i,
            (load(x + i, n) - first - mean) * factor * load(scale + i, n) + load(shift + i, n), n);
    });
  }
}

KILN_KERNEL void rms_norm(const float* x, int64_t rows, int64_t width, float eps,
                          const float* scale, float* y) {
  for (; rows-- > 0; x += width, y += width) {
    Floats squares{};
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats values = first_lanes(n) ? load(x + i, n) : Floats{};
      squares += values * values;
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
      return first_lanes(n) ? load(x + i, n) * factor : all(-__builtin_inff());
    };
    // A NaN need not win here: it reaches the sum.
    const auto larger = [](Floats a, Floats b) { return a > b ? a : b; };
    Floats highest = all(-__builtin_inff());
    each_vector(width, [&](int64_t i, int64_t n) { highest = larger(highest, scores(i, n)); });
    const float peak = across_lanes(highest, larger);
    Floats sum{};
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats lowered = scores(i, n) - peak;
      const Floats weight = exp_of(lowered);
      sum += weight;
      store(y + i, as_log ? lowered : weight, n);
    });
    const float shift = as_log ? __builtin_logf(total(sum)) : 0;
    const float share = as_log ? 1 : 1 / total(sum);
    each_vector(width,
                [&](int64_t i, int64_t n) { store(y + i, load(y + i, n) * share - shift, n); });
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
    Floats pooled = factor == 0 ? all(-__builtin_inff()) : Floats{};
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
    const Floats neutral = *factors == 0 ? all(-__builtin_inff()) : Floats{};
    Floats pooled = neutral;
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats value = first_lanes(n) ? load(x + i, n) : neutral;
      pooled = *factors == 0 ? greater(pooled, value) : pooled + value;
    });
    *y = *factors == 0 ? across_lanes(pooled, [](Floats a, Floats b) { return greater(a, b); })
                       : total(pooled) * *factors;
  }
}

KILN_KERNEL void lstm_cell(float* gates, int64_t width, float* cell, float* hidden) {
  // A loop for each function: short bodies let the processor overlap their long chains.
  activate({Activation::sigmoid}, gates, 2 * width, gates);
  activate({Activation::tanh}, gates + 2 * width, width, gates + 2 * width);
  activate({Activation::sigmoid}, gates + 3 * width, width, gates + 3 * width);
  each_vector(width, [&](int64_t i, int64_t n) {
    const auto gate = [&](int64_t index) { return load(gates + index * width + i, n); };
    const Floats kept = gate(1) * load(cell + i, n) + gate(0) * gate(2);
    store(cell + i, kept, n);
    store(hidden + i, gate(3) * tanh_of(kept), n);
  });
}

KILN_KERNEL void gru_cell(const float* of_input, const float* of_hidden, int64_t width,
                          float* hidden) {
  each_vector(width, [&](int64_t i, int64_t n) {
    const auto gate = [&](const float* gates, int64_t index) {
      return load(gates + index * width + i, n);
    };
    const Floats reset = sigmoid_of(gate(of_input, 0) + gate(of_hidden, 0));
    const Floats update = sigmoid_of(gate(of_input, 1) + gate(of_hidden, 1));
    const Floats fresh = tanh_of(gate(of_input, 2) + reset * gate(of_hidden, 2));
    store(hidden + i, fresh + update * (load(hidden + i, n) - fresh), n);
  });
}

}  // namespace
}  // namespace kiln::runtime
