// One step of the optimizer that leaves the model as it was if the numbers are not finite.
#pragma once

#include "train/model.h"

namespace kiln::train {

class GuardedStep {
 public:
  explicit GuardedStep(const Model& model);

  // `loss` runs the module and measures it. Returns the loss from before the step, or nothing if it
  // or a gradient is not finite. The optimizer's rates are multiplied by `rate_factor` meanwhile.
  std::optional<double> operator()(const std::function<Tensor()>& loss, double rate_factor);

 private:
  const Model& model_;
  // What running the module changes before the loss is known, and copies of it.
  Tensors exposed_, copies_;
};

}  // namespace kiln::train
