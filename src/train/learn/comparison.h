// Compares networks on the validation rows, with an estimate of how much of a difference is chance.
#pragma once

#include "data/source.h"
#include "train/fit/objective.h"

namespace kiln::train {

// A network's loss on each of a few hundred blocks of consecutive validation rows. Neighbouring
// rows may be correlated, so standard errors are taken over blocks. With no validation rows,
// lead_over and signal are 0.
class BlockLosses {
 public:
  BlockLosses(nn::Module& network, const data::Source& source, const data::Encoding& encoding,
              const Objective& objective);

  double mean() const;
  // By how many standard errors this loss is lower than `other`'s. 0 if that cannot be estimated.
  double lead_over(const BlockLosses& other) const;
  // How much better the network does than a constant prediction, from 0 to 1. For the squared
  // error, this is about the square root of R squared.
  double signal() const { return signal_; }

 private:
  std::vector<double> losses_, rows_;
  double signal_ = 0;
};

}  // namespace kiln::train
