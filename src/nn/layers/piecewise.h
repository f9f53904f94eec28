// The piecewise-linear embedding of numbers.
#pragma once

#include "tensor/aten.h"

namespace kiln::nn {

// x is .. x features, and gives .. x features x width. `knots` are features x count and ascend, and
// `values` are features x count x width, the same at equal knots. Beyond the outer knots, the
// result is constant.
Tensor interpolated(const Tensor& x, const Tensor& knots, const Tensor& values);

}  // namespace kiln::nn
