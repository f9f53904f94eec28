// The option `patience`: keeps the best epoch's weights, says when to stop, and puts them back.
#pragma once

#include "train/fit/monitor.h"

namespace kiln::train {

// All its state is in the progress, so that a checkpoint has it.
class EarlyStopping {
 public:
  EarlyStopping(nn::Module& module, Progress& progress, const Monitor& monitor)
      : module_(module), progress_(progress), monitor_(monitor) {}

  // The module must have the weights that the history's last row is of.
  void consider_latest_epoch();
  bool is_out_of_patience() const;

  // Gives the module its best weights, and says whether there were any.
  bool restore_best();
  // Undoes that, if it was done, so that training goes on where it was.
  void restore_latest();

 private:
  nn::Module& module_;
  Progress& progress_;
  const Monitor& monitor_;
};

}  // namespace kiln::train
