// Training a model on the rows of a table, epoch by epoch.
#pragma once

#include "data/source.h"
#include "train/distributed/world.h"
#include "train/fit/objective.h"
#include "train/fit/progress.h"
#include "train/fit/scores.h"

namespace kiln::train {

struct FitJob {
  MetricList metrics() const { return {settings.metrics, custom_metrics}; }
  data::Source source() const {
    return {data, roles, settings.holdout(validation_table), {settings.batchby, settings.icby}};
  }

  std::variant<data::TablePointer, data::Chunks> data;
  data::TablePointer validation_table;  // in place of the fraction in `settings`
  data::Roles roles;
  FitSettings settings;
  std::optional<CustomLoss> custom_loss;
  std::vector<CustomMetric> custom_metrics;
  // Whether the user chose the model's loss explicitly, as is required after training on a custom
  // loss.
  bool chooses_models_loss = false;
  bool resumes = false;
};

// The hooks that `fit` calls, on every rank. Any of them may throw, which ends the training.
class FitObserver {
 public:
  virtual ~FitObserver() = default;

  virtual void begin(const data::Encoding&) {}
  // `epoch` counts from 1, and `fraction` is how much of the epoch's training is done.
  virtual void after_batch(int64_t /*epoch*/, double /*fraction*/, double /*mean_loss*/) {}
  // The history has a new row. Returns whether to stop.
  virtual bool after_epoch(const Progress&, const data::RowCounts&) { return false; }
  // Called whenever the model is in a state that can be checkpointed and resumed.
  virtual void save() {}
};

// The names of the history's columns.
std::vector<std::string> history_columns(const MetricList& metrics, const data::Roles& roles,
                                         bool validates);

// Trains the model, and learns the encoding if the model has none. The model is given the encoding,
// and a new or resumed Progress, only once the data and the network are known to be compatible. All
// the ranks must make the same call, and then have the same model and progress.
std::shared_ptr<const Progress> fit(Model& model, const FitJob& job, World& world,
                                    FitObserver& observer);

}  // namespace kiln::train
