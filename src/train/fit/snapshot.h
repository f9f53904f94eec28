// The best weights, which `fit` copies aside and puts back.
#pragma once

#include "nn/module.h"

namespace kiln::train {

// Copies of the parameters and buffers.
NamedTensors snapshot_of(nn::Module& module);
// Fails unless the snapshot is empty or fits the module.
void check_snapshot(nn::Module& module, const NamedTensors& snapshot);
void restore_snapshot(nn::Module& module, const NamedTensors& snapshot);

}  // namespace kiln::train
