// The totals of one pass over the training or the validation rows.
#pragma once

#include "data/source.h"
#include "train/distributed/world.h"
#include "train/fit/objective.h"
#include "train/fit/scores.h"

namespace kiln::train {

struct Pass {
  Pass(const Objective& objective, Scores scores);

  // Adds a table's or a chunk's row counts and fingerprint. Only one rank may count each.
  void count(const data::Examples& examples);
  void add(const data::Batch& batch, const Tensor& outputs, const BatchLoss& loss);
  // Replaces this rank's totals with the totals over all the ranks.
  void all_reduce(World& world);

  double mean_loss() const;
  // Appends the mean loss and the metrics.
  void report(std::vector<double>& figures);

  const Objective& objective;
  Scores scores;
  std::vector<LossSum> losses;
  data::RowCounts rows;
  uint64_t fingerprint = 0;  // a hash of the rows
  double rate = 0;           // the first parameter group's learning rate, at the last step
  bool ran_out_of_time = false;
};

// `purpose` is "train" or "validate".
void check_has_rows(const data::RowCounts& rows, std::string_view purpose);

}  // namespace kiln::train
