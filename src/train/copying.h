// Copies of a model that share nothing with it.
#pragma once

#include "train/model.h"

namespace kiln::train {

// With its loss, its optimizer's state, its options, encoding and history, but without the data of
// `train` and `test`.
Model copy_of(const Model& model);

// Has a model train an ensemble of so many networks: its own, and copies with new initial weights.
// It gets a new optimizer with the same groups, which starts afresh.
void make_ensemble(Model& model, int64_t members, const std::string& outputs);

}  // namespace kiln::train
