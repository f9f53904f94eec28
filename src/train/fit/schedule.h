// Learning-rate schedules. They follow from the settings and the history, so a checkpoint needs
// nothing more to resume them.
#pragma once

#include "train/fit/monitor.h"

namespace kiln::train {

// How far training has come. Epochs and steps count from 0.
struct Position {
  int64_t epoch;
  int64_t step;
  int64_t steps;  // in the epoch
  // The fraction of the time budget that has been spent.
  double time_spent = 0;
};

class Schedule {
 public:
  // Catches up with the epochs that the history already has.
  Schedule(const Progress& progress, const Monitor& monitor);

  // To be called as each further epoch joins the history.
  void follow(int64_t epoch);
  // The factor by which to multiply the optimizer's own learning rate.
  double rate_factor(Position position) const;

 private:
  const FitSettings& settings_;
  const Monitor& monitor_;
  // For `plateau`.
  int64_t best_epoch_ = 0, waited_ = 0, cuts_ = 0;
};

}  // namespace kiln::train
