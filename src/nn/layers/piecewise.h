// The piecewise-linear embedding of numbers.
#pragma once

#include "tensor/aten.h"

namespace kiln::nn {

// Interpolates each feature linearly between its knots. x is .. x features, and the result is .. x
// features x width. `knots` are features x count and ascend. `values` are features x count x width,
// and equal knots have equal values. Beyond the outer knots, the result is constant.
Tensor interpolated(const Tensor& x, const Tensor& knots, const Tensor& values);

}  // namespace kiln::nn
