// What `fit` copies aside and puts back: a network's tensors, and a generator's state.
#pragma once

#include "nn/module.h"

namespace kiln::train {

// Copies of the parameters and buffers.
NamedTensors snapshot_of(nn::Module& module);
// Fails unless the snapshot is empty or fits the module.
void check_snapshot(nn::Module& module, const NamedTensors& snapshot);
void restore_snapshot(nn::Module& module, const NamedTensors& snapshot);

Tensor random_state(at::Device device);
// An undefined state changes nothing.
void set_random_state(at::Device device, const Tensor& state);

}  // namespace kiln::train
