// A network's layers, with the shapes that they give and their counts of parameters.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

struct LayerSummary {
  std::string path, kind;
  // Of its first result, without the batch. Empty if it was not run.
  std::vector<int64_t> shape;
  // Its own, so that they add up to the network's. A shared tensor counts where it first comes.
  int64_t parameters = 0, trainable = 0;
};

// Runs a copy of the network on `inputs`, unless there are none.
std::vector<LayerSummary> summarise(Module& root, Tensors inputs);

}  // namespace kiln::nn
