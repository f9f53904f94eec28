// Deep copies of a model, which share nothing with the original.
#pragma once

#include "train/model.h"

namespace kiln::train {

// Copies the network, loss, optimizer state, options, encoding and history, but not the data of
// `train` and `test`.
Model copy_of(const Model& model);

// Replaces the model's network with an ensemble of `members` networks: the original, and copies
// with new initial weights. The model gets a new optimizer with the same groups and no state.
void make_ensemble(Model& model, int64_t members, const std::string& outputs);

}  // namespace kiln::train
