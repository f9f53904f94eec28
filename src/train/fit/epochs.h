// The passes of an epoch of `fit`: one over the training rows, and one over the validation rows.
#pragma once

#include "train/distributed/division.h"
#include "train/fit/pass.h"
#include "train/fit/schedule.h"

namespace kiln::train {

// The batches in which rows are evaluated: one for each `batchby` key, or else `size` rows each.
std::vector<std::vector<int32_t>> evaluation_batches(const data::Examples& examples,
                                                     data::Rows rows, int64_t size);

// The job with which Step trains on a table's batches, and adds each to `pass`. `when` goes into
// errors, as in " in epoch 2".
Step::Job step_job(const Model& model, const data::Encoding& encoding, const Objective& objective,
                   const FitSettings& settings, Pass& pass, std::string_view when);

class Epochs {
 public:
  using Clock = std::chrono::steady_clock;
  // Called between batches, and may throw. `fraction` is how much of the epoch's training is done.
  using AfterBatch = std::function<void(double fraction, double mean_loss)>;

  // The source must already have the encoding. The time budget counts from `start`.
  Epochs(const Model& model, const data::Source& source, const data::Encoding& encoding,
         const Objective& objective, const FitSettings& settings, const MetricList& metrics,
         World& world, Clock::time_point start, AfterBatch after_batch);

  // Both give the totals of all the ranks. `epoch` counts from 0.
  Pass train(int64_t epoch, const Schedule& schedule) const;
  Pass validate() const;

  // The Pass::fingerprint that a pass over these rows would give, without running the network.
  uint64_t fingerprint_of_rows(data::Use use) const;
  const Objective& objective() const { return objective_; }

 private:
  // The fraction of the time budget that has been spent, by the clock of rank 0.
  double time_spent() const;

  const Model& model_;
  const data::Encoding& encoding_;
  const Objective& objective_;
  const FitSettings& settings_;
  World& world_;
  const Sharding sharding_;
  const Clock::time_point start_;
  const AfterBatch after_batch_;
  const Pass empty_pass_;
};

}  // namespace kiln::train
