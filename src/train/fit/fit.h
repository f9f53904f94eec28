// Training a model on the rows of a table, epoch by epoch.
#pragma once

#include "data/source.h"
#include "train/distributed/world.h"
#include "train/fit/objective.h"
#include "train/fit/pass.h"
#include "train/fit/progress.h"
#include "train/fit/schedule.h"
#include "train/model.h"

namespace kiln::train {

class Fit {
 public:
  struct Job {
    FitSettings settings;
    // What the loss makes of the outputs. Null for a caller's function.
    std::optional<data::Output> output;
    // A caller's own loss or, for weighted rows, the model's without its reduction.
    LossFunction loss;
    bool resumes = false;
    // Called between batches, and may throw. `fraction` is of the epoch's training.
    std::function<void(double fraction, double mean_loss)> after_batch;
  };

  // Learns the encoding if the model has none. The model is given it, and a fresh or resumed
  // progress, only once the data and the network have been found to agree.
  // All the ranks of the world must make the same calls, and then have the same progress.
  Fit(Model& model, data::Source& source, World& world, Job job);

  bool is_done() const;
  // Trains, validates, and adds a row to the history.
  void run_epoch();
  // Takes note of the random state again, after code that may have drawn from it.
  void note_random_state();
  // Puts the best weights back, with `patience`. Says whether that changed the model.
  bool finish();

  const Progress& progress() const { return *progress_; }
  const data::Encoding& encoding() const { return *encoding_; }
  int64_t epoch() const { return std::ssize(progress_->history); }

 private:
  void prepare_network();
  void agree_with_other_ranks() const;
  void start(const std::shared_ptr<Progress>& earlier);
  std::vector<std::string> history_columns() const;
  void train(Pass& pass);
  void validate(Pass& pass);
  std::vector<data::Rows> batches_of(data::Rows rows) const;
  std::vector<data::Rows> own_batches_of(data::Rows rows) const;
  int64_t batch_size() const;

  const Model model_;  // a copy: see model.h
  data::Source& source_;
  World& world_;
  const Job job_;
  const data::EncodingPointer encoding_;
  const Objective objective_;
  std::shared_ptr<Progress> progress_;
  size_t monitored_ = 0;  // among the history's columns
  std::unique_ptr<Monitor> monitor_;
};

}  // namespace kiln::train
