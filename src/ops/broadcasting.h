// The rules of broadcasting. ATen does the arithmetic; the checks here give errors that name the
// dimension.
#pragma once

#include "ops/schema.h"

namespace kiln::ops {

// Dimensions are matched from the last, and an error numbers them as in the result.
Longs common_size(const std::vector<Longs>& sizes);
Longs common_size(const Tensors& tensors);

void check_expands_to(at::IntArrayRef size, at::IntArrayRef target);

// Views of the tensors, expanded to their common size.
Tensors broadcast(Tensors tensors);

// The inverse of expanding: sums down to a size that expands to the input's. The result is a copy.
Tensor sum_to(const Tensor& input, at::IntArrayRef size);

}  // namespace kiln::ops
