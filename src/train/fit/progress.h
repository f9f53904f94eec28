// How far a model's latest `fit` has come: all that resuming needs beside the weights and the
// optimizer.
#pragma once

#include "tensor/named_tensors.h"
#include "train/fit/settings.h"
#include "train/model.h"

namespace kiln::train {

// Hashes of what a user may change between a `fit` and its resumption.
struct Fingerprints {
  // The parameters and buffers, as `fit` left them.
  uint64_t weights = 0;
  // A hash for each of the optimizer's options and each parameter's requires_grad. `tuning` is as
  // `fit` left them, and `given_tuning` as the user last set them, before any callback changed
  // them.
  std::vector<uint64_t> tuning, given_tuning;
  // The rows and the loss of the last epoch. Checkpoints of format 1 may lack these and
  // `given_tuning`.
  std::optional<uint64_t> training_rows, validation_rows, loss;
};

// Epochs count from 1.
struct Progress {
  int64_t epochs() const { return std::ssize(history); }
  bool validates() const { return std::ranges::count(columns, "valloss") > 0; }

  FitSettings settings;
  bool has_custom_loss = false;
  // A row for each epoch finished.
  std::vector<std::string> columns;
  std::vector<std::vector<double>> history;

  // With `patience`: the parameters and buffers of the best epoch and, once the model has been
  // restored to the best, those of the latest epoch.
  NamedTensors best, latest;
  int64_t best_epoch = 0;  // 0 while `best` is empty
  // Patience counts from this epoch, if it is later than the best.
  int64_t waits_since = 0;
  // The epochs after which the weights, the rows or the loss were replaced. Metrics from before
  // such an epoch cannot be compared with those after it.
  std::vector<int64_t> restarts;
  // Whether training stopped within an epoch, so that no row of the history describes the weights.
  bool is_within_epoch = false;
  Fingerprints fingerprints;

  // The state of the CPU's generator after the last epoch, and of the GPU's if one was used.
  Tensor random, cuda_random;
};

// A hash of a module's parameters and buffers, which does not depend on their device.
uint64_t fingerprint_of_tensors(nn::Module& module);

}  // namespace kiln::train
