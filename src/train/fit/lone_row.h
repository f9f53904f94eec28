// Batch normalisation cannot train on one row, so when a chunk has a single row, that row is held
// back and added to the next batch.
#pragma once

#include "data/dataset.h"
#include "nn/module.h"

namespace kiln::train {

class LoneRow {
 public:
  explicit LoneRow(nn::Module& module) : module_(module) {}

  // Holds back a batch of one row, unless it can be trained on now. Returns whether it was held.
  bool holds_back(data::Batch row);
  // Returns the batch with any held row prepended. An empty batch stays empty.
  data::Batch joined_to(data::Batch batch);
  bool is_waiting() const { return waiting_.has_value(); }

 private:
  nn::Module& module_;
  std::optional<bool> needs_two_rows_;
  std::optional<data::Batch> waiting_;
};

}  // namespace kiln::train
