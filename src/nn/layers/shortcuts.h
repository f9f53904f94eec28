// Quicker ways to train the commonest layers on a CPU. Each gives what ATen's operator does, to
// rounding, and calls that operator wherever it would not be quicker.
#pragma once

#include "tensor/aten.h"

namespace kiln::nn {

// Whether a kernel may read the tensor's memory as floats, one after another. A trace would not see
// that, so it is false while one runs.
bool is_plain_reals(const Tensor& x);

// at::linear. `bias` may be undefined.
Tensor quick_linear(const Tensor& x, const Tensor& weight, const Tensor& bias);

// at::relu, and then at::dropout in training. It draws one random number, and not one an element.
Tensor quick_relu_dropout(const Tensor& x, double p);

// at::max_pool2d, without padding, dilation or rounding up.
Tensor quick_max_pool2d(const Tensor& x, at::IntArrayRef size, at::IntArrayRef stride);

}  // namespace kiln::nn
