// The totals of one pass over the training or the validation rows.
#pragma once

#include "data/source.h"
#include "train/distributed/world.h"
#include "train/fit/scores.h"
#include "train/model.h"

namespace kiln::train {

struct Pass {
  void count(const data::Examples& examples);
  void add(const data::Batch& batch, const Tensor& outputs, const BatchLoss& loss);
  // Makes these the totals of all the ranks.
  void pool(World& world);
  void check_has_rows(std::string_view purpose) const;
  // Appends the mean loss and the metrics.
  void report(std::vector<double>& figures);

  Scores scores;
  double total = 0, weight = 0, rate = 0;
  int64_t rows = 0, skipped = 0, dropped = 0, early = 0;
};

}  // namespace kiln::train
