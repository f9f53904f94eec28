// The options of `fit` are of three sorts: the columns' roles, which the model keeps for ever; the
// training's settings, which it keeps for resuming; and those here, which are for one call.
#pragma once

#include "api/calling_q.h"
#include "args/path.h"
#include "train/fit/settings.h"
#include "train/model.h"

namespace kiln::api {

struct FitExtras {
  std::optional<QFunction> loss;
  std::optional<QFunction> callback;
  std::optional<std::filesystem::path> checkpoint;
  bool resume = false;
  std::optional<std::filesystem::path> tensorboard;
  bool quiet = false;
};

const args::Signature& fit_extras_signature();

class FitOptions {
 public:
  // Checks every option.
  FitOptions(Call& call, View options);

  // What was given, over what the model has kept.
  data::Roles roles(const train::Model& model) const;
  train::FitSettings settings(const train::Model& model) const;

  FitExtras extras;
  std::optional<View> validation_table;
  bool names_loss = false;  // even as ::

 private:
  Call& call_;
  std::optional<k::Entries> entries_;
  std::vector<k::Entry> roles_, settings_;
};

}  // namespace kiln::api
