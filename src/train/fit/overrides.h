// The options of `fit` that change the model, or the random state, before the training begins.
#pragma once

#include "train/model.h"

namespace kiln::train {

struct Overrides {
  std::optional<int64_t> seed;
  std::optional<double> lr;
  std::optional<int64_t> members;
  std::vector<double> quantiles;
};

const args::Signature& overrides_signature();

// Applies the overrides other than the seed. The destructor undoes them unless the model has been
// given a new Progress by then, so a fit that is refused changes nothing.
class OverriddenModel {
 public:
  OverriddenModel(Model& model, const Overrides& overrides, bool has_custom_loss);
  ~OverriddenModel();
  OverriddenModel(const OverriddenModel&) = delete;
  OverriddenModel& operator=(const OverriddenModel&) = delete;

 private:
  Model& model_;
  const Model before_;
  std::vector<double> rates_;
};

void set_learning_rate(optim::Optimizer& optimizer, double rate);

}  // namespace kiln::train
