// Derivatives that are returned and not accumulated, as by torch.autograd.grad.
#pragma once

#include "tensor/aten.h"

namespace kiln::ops {

// Fails unless there are tensors, and each records gradients. `noun` is "input" or "output".
void check_record_gradients(const Tensors& tensors, const char* noun);

// The gradient, for each input, of the sum of the outputs times their weights. A weight expands to
// its output's size. With no weights, each output must be one real number.
Tensors gradients(const Tensors& outputs, const Tensors& inputs,
                  const std::optional<Tensors>& weights, bool retains_graph, bool creates_graph);

}  // namespace kiln::ops
