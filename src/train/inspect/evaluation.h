// A fitted model's predictions and metrics on the rows of a table.
#pragma once

#include "data/source.h"
#include "train/fit/scores.h"
#include "train/model.h"

namespace kiln::train {

// The default metrics for the model's targets, the most informative first.
std::vector<std::string> usual_metrics(const Model& model);

class Evaluation {
 public:
  Evaluation(const Model& model, const data::Table& table, const std::vector<std::string>& icby);

  const data::Inputs& inputs() const { return inputs_; }
  // As predict_rows, and adds the rows that have a target to `scores`. `inputs` are this object's
  // inputs(), or a modified copy of them.
  Tensor predict(const data::Inputs& inputs, data::Rows rows, Scores& scores) const;

 private:
  const Model model_;  // a copy: see model.h
  const data::Inputs inputs_;
  const data::Targets targets_;
  const Tensor period_keys_;
};

}  // namespace kiln::train
