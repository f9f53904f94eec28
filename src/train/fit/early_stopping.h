// Early stopping (`patience`): keeps the best epoch's weights, says when to stop, and restores
// them.
#pragma once

#include "train/fit/monitor.h"

namespace kiln::train {

// All the state is in Progress, so that a checkpoint saves it.
class EarlyStopping {
 public:
  EarlyStopping(nn::Module& module, Progress& progress, const Monitor& monitor)
      : module_(module), progress_(progress), monitor_(monitor) {}

  // The module must still have the weights of the latest epoch in the history.
  void consider_latest_epoch();
  bool is_out_of_patience() const;

  // Gives the module its best weights, and says whether there were any.
  bool restore_best();
  // Undoes any restore_best, so that training resumes from the latest weights.
  void restore_latest();

 private:
  nn::Module& module_;
  Progress& progress_;
  const Monitor& monitor_;
};

}  // namespace kiln::train
