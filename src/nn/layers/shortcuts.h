// Quicker ways to train the commonest layers on a CPU. Each gives what ATen's operator does, to
// rounding, and calls that operator wherever it would not be quicker.
#pragma once

#include "tensor/aten.h"

namespace kiln::nn {

// at::linear. `bias` may be undefined.
Tensor quick_linear(const Tensor& x, const Tensor& weight, const Tensor& bias);

// at::max_pool2d, without padding, dilation or rounding up.
Tensor quick_max_pool2d(const Tensor& x, at::IntArrayRef size, at::IntArrayRef stride);

}  // namespace kiln::nn
