// At the last step of a bidirectional layer's output, the backward direction has seen only one row.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

// Warns if the network keeps only that last step, through a `laststep` or `select` module.
void warn_of_unfinished_directions(Module& root);

}  // namespace kiln::nn
