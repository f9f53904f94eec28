// The monitored metric: the column of the history that early stopping and the plateau schedule use.
#pragma once

#include "train/fit/progress.h"

namespace kiln::train {

// Epochs count from 1.
class Monitor {
 public:
  // Fails if the history has no such column.
  explicit Monitor(const Progress& progress);

  // Whether early stopping or the plateau schedule is in use.
  bool is_watched() const;
  bool watches_validation() const { return name_.starts_with("val"); }
  bool watches_loss() const { return name_ == "loss" || name_ == "valloss"; }

  // Whether `epoch` improves on the epoch `best` by more than the tolerance. `best` is 0 if there
  // is none yet.
  bool gains(int64_t epoch, int64_t best) const;
  // Fails if the metric is watched, and is null in the latest epoch.
  void check_latest() const;

 private:
  // Lower is better.
  double score(int64_t epoch) const;

  const Progress& progress_;
  std::string name_;
  size_t column_;
  double sign_;
};

}  // namespace kiln::train
