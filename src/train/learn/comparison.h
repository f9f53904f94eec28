// Compares networks on the validation rows, with an estimate of how much of a difference is chance.
#pragma once

#include "data/source.h"
#include "train/fit/objective.h"

namespace kiln::train {

// A network's loss on each of a few hundred runs of the validation rows. Neighbouring rows may be
// alike, and runs allow for that. With no validation rows, it neither leads nor has a signal.
class RunLosses {
 public:
  RunLosses(nn::Module& network, const data::Source& source, const data::Encoding& encoding,
            const Objective& objective);

  double mean() const;
  // By how many standard errors it is lower than the other's. 0 if that cannot be told.
  double lead_over(const RunLosses& other) const;
  // How well it does against giving every row the same outputs, from 0 to 1. For the squared error,
  // this is the root of the share of the variance that it explains.
  double signal() const { return signal_; }

 private:
  std::vector<double> losses_, rows_;
  double signal_ = 0;
};

}  // namespace kiln::train
