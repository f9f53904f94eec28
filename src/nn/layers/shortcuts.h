// Fast paths for training the commonest layers on a CPU. Each matches ATen's operator up to
// rounding, and falls back to that operator wherever the fast path would not be quicker.
#pragma once

#include "tensor/aten.h"

namespace kiln::nn {

// Whether a kernel may read the tensor's memory directly, as contiguous float32. False while
// tracing, since the tracer would not see such a read.
bool is_plain_reals(const Tensor& x);

// at::linear. `bias` may be undefined.
Tensor quick_linear(const Tensor& x, const Tensor& weight, const Tensor& bias);

// Fused at::relu and training-mode at::dropout. It draws one random number in all, where ATen draws
// one for each element.
Tensor quick_relu_dropout(const Tensor& x, double p);

// at::max_pool2d, without padding, dilation or ceil_mode.
Tensor quick_max_pool2d(const Tensor& x, at::IntArrayRef size, at::IntArrayRef stride);

}  // namespace kiln::nn
