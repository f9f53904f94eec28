// The derivatives of each row's prediction with respect to the row's own values.
#pragma once

#include "encoding/encoding.h"
#include "train/model.h"

namespace kiln::train {

struct Sensitivities {
  // The features that hold numbers or times, as fields of floats.
  std::vector<data::Field> columns;
  // For each value that data::activate_row gives: its name, and its derivatives as row x feature,
  // where a column of vectors counts as several features.
  std::vector<std::string> outputs;
  Tensors derivatives;
};

// A derivative is NaN for a row that has no prediction, and for a feature that is null.
Sensitivities sensitivities(const Model& model, const data::Table& table);

}  // namespace kiln::train
