// How far a model's latest `fit` has come: all that resuming needs beside the weights and the
// optimizer.
#pragma once

#include "tensor/named_tensors.h"
#include "train/fit/settings.h"

namespace kiln::train {

struct Progress {
  FitSettings settings;
  bool has_own_loss = false;
  // A row for each epoch finished.
  std::vector<std::string> columns;
  std::vector<std::vector<double>> history;
  // With `patience`: the parameters and buffers of the best epoch and, once the model has been put
  // back to those, the ones that training had reached.
  NamedTensors best, latest;
  // The state of the CPU's generator after the last epoch, and of the GPU's if one was used.
  Tensor random, cuda_random;
};

}  // namespace kiln::train
