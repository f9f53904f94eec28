// The options of `fit` are of four sorts: the columns' roles, which the model keeps for ever; the
// training settings, which it keeps for resuming; the overrides, which change the model; and
// FitExtras, which apply to one call only.
#pragma once

#include "api/calling_q.h"
#include "api/tables/option_sets.h"
#include "args/path.h"
#include "train/fit/fit.h"
#include "train/fit/overrides.h"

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

Signatures fit_signatures();

// A table, or (function;keys).
std::variant<data::TablePointer, data::Chunks> data_argument(Call& call, View given);

class FitOptions {
 public:
  // Checks every option.
  FitOptions(Call& call, OptionSet given);

  // A job with its loss, metrics and validation table. The caller sets its roles and settings.
  train::FitJob job(View data) const;
  // The options that were given, with the rest taken from the model (or, for `over`, from `start`).
  data::Roles roles(const train::Model& model) const;
  train::FitSettings settings(const train::Model& model) const;
  train::FitSettings over(train::FitSettings start) const;

  FitExtras extras;
  train::Overrides overrides;

 private:
  Call& call_;
  OptionSet given_;
  std::optional<View> validation_table_;
  std::optional<train::MetricList> metrics_;  // if they were given as a dictionary
};

}  // namespace kiln::api
