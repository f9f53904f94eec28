// Detects a network that mixes the rows of a batch. One that expects time as its first dimension,
// but is given the batch first, does so without any error.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

// Fails if, in evaluation mode, the result for a row depends on the other rows of its batch.
// `examples` have three rows each. Floating-point examples supply only a shape, since real rows may
// happen to be equal. Indices are used as given, and should differ between the first two rows.
void check_rows_independent(Module& root, const Tensors& examples);

}  // namespace kiln::nn
