// A network that takes time first, given batches first, runs without complaint and mixes its rows.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

// Fails if, in evaluation, the result for a row depends on the other rows of its batch.
// `examples` have three rows each. Floats give only their shape, since real rows may happen to be
// equal. Indices are used as they are, and should differ between the first two rows.
void check_rows_independent(Module& root, const Tensors& examples);

}  // namespace kiln::nn
