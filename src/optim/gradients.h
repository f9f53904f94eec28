// Measuring and clipping gradients. A tensor with no gradient is skipped, and a tensor that is
// listed twice counts once.
#pragma once

#include "tensor/aten.h"

namespace kiln::optim {

// The norm of all the gradients as one vector, as a double scalar on their device.
Tensor gradient_norm(const Tensors& tensors, double order);

// Scales the gradients down to a norm of at most `limit`, and returns the norm that they had.
Tensor clip_norm(const Tensors& tensors, double limit, double order);

void clip_values(const Tensors& tensors, double limit);

}  // namespace kiln::optim
