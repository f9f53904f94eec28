// A network that takes time first, given batches first, runs without complaint and mixes its rows.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

// Fails if, in evaluation, the result for a row depends on the other rows of its batch.
// `inputs` have the batch first, and at least two rows that differ.
void check_rows_independent(Module& root, const Tensors& inputs);

}  // namespace kiln::nn
