// Running a fitted model over the rows of a table.
#pragma once

#include "data/inputs.h"
#include "train/model.h"

namespace kiln::train {

// Fails unless the model has been fitted.
const data::EncodingPointer& encoding_of(const Model& model);

data::Inputs encoded_inputs(const Model& model, const data::Table& table);

// Gives `visit` the rows that are ready, a batch at a time.
void each_ready_batch(const data::Inputs& inputs, data::Rows rows,
                      c10::function_ref<void(data::Rows)> visit);

// 0, 1, .. for each row of a table.
std::vector<int32_t> all_rows(const data::Table& table);

// Row x value, as doubles: data::decide_row for each row, or with `probabilities`
// data::activate_row. NaN for a row that is not ready.
Tensor predict(const Model& model, const data::Table& table, bool probabilities);

// The same for some rows, which ascend. `observe` is given each batch's rows and outputs.
Tensor predict_rows(const Model& model, const data::Inputs& inputs, data::Rows rows,
                    bool probabilities,
                    const std::function<void(data::Rows, const Tensor&)>& observe = {});

}  // namespace kiln::train
