// Batch normalisation cannot train on one row, so the row of a chunk that has no other waits for
// the next batch.
#pragma once

#include "data/dataset.h"
#include "nn/module.h"

namespace kiln::train {

class LoneRow {
 public:
  explicit LoneRow(nn::Module& module) : module_(module) {}

  // Keeps a batch of one row, unless it can be trained on now.
  bool holds_back(data::Batch row);
  // A batch with the waiting row before its own. An empty batch stays empty.
  data::Batch joined_to(data::Batch batch);
  bool is_waiting() const { return waiting_.has_value(); }

 private:
  nn::Module& module_;
  std::optional<bool> needs_two_rows_;
  std::optional<data::Batch> waiting_;
};

}  // namespace kiln::train
