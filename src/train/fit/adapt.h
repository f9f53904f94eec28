// Online learning: trains a fitted model on a few new rows, as they arrive.
#pragma once

#include "data/source.h"
#include "plan/symbol_index.h"
#include "train/model.h"

namespace kiln::train {

struct Adaptation {
  double loss;  // the mean over the batches, each measured before its step
  data::RowCounts rows;
};

// One pass over the rows in their order, in this process alone. Their windows reach back into the
// rows of earlier calls. If the pass fails, the rows kept for later windows are unchanged.
Adaptation adapt(Model& model, const data::Table& table, plan::Intern intern);

}  // namespace kiln::train
