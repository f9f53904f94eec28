// What `learn` settles before it trains any network: the encodings, the loss and the validation
// rows.
#pragma once

#include "train/learn/learn.h"

namespace kiln::train {

struct Setup {
  // Tells the observer what it chooses.
  Setup(const LearnJob& job, World& world, LearnObserver& observer);

  // The same job with these settings, but with no validation rows.
  FitJob on_all_rows(const FitSettings& settings) const;

  FitJob fit;
  nn::Loss loss;
  // Whether `learn` chose the validation rows itself, so that its final training may include them.
  bool chooses_rows;
  data::EncodingPointer encoding;
  std::unique_ptr<data::Source> source;  // encoded
  int64_t rows = 0;                      // to train on; for chunks, an estimate
  double rows_in_batch = 1;              // on average, with `batchby`
  // A sample of the encoded floating-point features from across the training data, with only the
  // last step of each window. Undefined if there are no such features.
  Tensor floats;
};

}  // namespace kiln::train
