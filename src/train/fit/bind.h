// Giving a network that was trained elsewhere the columns of a table.
#pragma once

#include "data/binding.h"
#include "train/model.h"

namespace kiln::train {

// A model with a copy of the network, the encoding that was given, an empty history, and a loss and
// an optimizer for a later `fit`. `results` picks those of the network's that are its outputs.
Model bound_model(nn::Module& network, const data::Binding& binding, std::vector<int64_t> results);

}  // namespace kiln::train
