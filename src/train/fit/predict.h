// Running a fitted model over the rows of a table.
#pragma once

#include "data/inputs.h"
#include "train/model.h"

namespace kiln::train {

// Fails unless the model has been fitted.
const data::EncodingPointer& encoding_of(const Model& model);

data::Inputs encoded_inputs(const Model& model, const data::Table& table);

// Row x value, as doubles: data::decide_row for each row, or with `probabilities`
// data::activate_row. NaN for a row that is not ready.
Tensor predict(const Model& model, const data::Table& table, bool probabilities);

}  // namespace kiln::train
