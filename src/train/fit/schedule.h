// Learning-rate schedules and early stopping. Both follow from the settings and the history alone,
// so a checkpoint needs nothing more to resume them.
#pragma once

#include "train/fit/settings.h"

namespace kiln::train {

// All count from 0.
struct Position {
  int64_t epoch;
  int64_t step;
  int64_t steps;  // in the epoch
};

// Follows the monitored figure from epoch to epoch.
class Monitor {
 public:
  Monitor(const FitSettings& settings, bool higher_is_better);

  // Says whether this is the best so far.
  bool add(double figure);
  bool out_of_patience() const { return settings_.patience && waited_ >= *settings_.patience; }
  // The multiple of the optimizer's own learning rate.
  double rate_factor(Position position) const;

 private:
  const FitSettings& settings_;
  double sign_;
  double best_ = HUGE_VAL;
  int64_t waited_ = 0;
  int64_t waited_since_cut_ = 0;
  int64_t cuts_ = 0;
};

}  // namespace kiln::train
