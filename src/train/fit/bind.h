// `bind`: connects a network that was trained elsewhere to the columns of a table.
#pragma once

#include "data/binding.h"
#include "train/model.h"

namespace kiln::train {

// A model with a copy of the network, the given encoding, an empty history, and a loss and an
// optimizer for a later `fit`. `results` lists which of the network's results are the model's
// outputs.
Model bound_model(nn::Module& network, const data::Binding& binding, std::vector<int64_t> results);

}  // namespace kiln::train
