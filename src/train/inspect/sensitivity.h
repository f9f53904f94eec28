// The derivatives of each row's prediction with respect to the row's own values.
#pragma once

#include "encoding/encoding.h"
#include "train/model.h"

namespace kiln::train {

struct Sensitivities {
  // The features that hold numbers or times, as fields of floats.
  std::vector<data::Field> columns;
  // For each number that data::activate_row gives: its name, and row x the columns' numbers.
  std::vector<std::string> outputs;
  Tensors derivatives;
};

// They are NaN for a row that has no prediction, and for a value that is null.
Sensitivities sensitivities(const Model& model, const data::Table& table);

}  // namespace kiln::train
