// Running a fitted model over the rows of a table.
#pragma once

#include "data/inputs.h"
#include "train/model.h"

namespace kiln::train {

// Fails unless the model has been fitted.
const data::EncodingPointer& encoding_of(const Model& model);

data::Inputs encoded_inputs(const Model& model, const data::Table& table);

// Calls `visit` on the rows that have complete inputs (Inputs::is_ready), a batch at a time.
void each_ready_batch(const data::Inputs& inputs, data::Rows rows,
                      c10::function_ref<void(data::Rows)> visit);

// 0, 1, .. for each row of a table.
std::vector<int32_t> all_rows(const data::Table& table);

// The predictions as row x value, in doubles: data::decide_row of each row's outputs, or
// data::activate_row with `probabilities`. NaN for a row whose inputs are incomplete.
Tensor predict(const Model& model, const data::Table& table, bool probabilities);

// As `predict`, for some rows in ascending order. `observe` is given each batch's rows and outputs.
Tensor predict_rows(const Model& model, const data::Inputs& inputs, data::Rows rows,
                    bool probabilities,
                    const std::function<void(data::Rows, const Tensor&)>& observe = {});

}  // namespace kiln::train
