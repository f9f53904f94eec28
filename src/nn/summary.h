// A network's layers, with their output shapes and parameter counts.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

struct LayerSummary {
  std::string path, kind;
  // The shape of the layer's first result, without the batch. Empty if the layer was not run.
  std::vector<int64_t> shape;
  // The counts leave out children, so that they add up to the network's. A shared tensor counts in
  // the first layer that has it.
  int64_t parameters = 0, trainable = 0;
};

// Runs a copy of the network on `inputs`, unless there are none.
std::vector<LayerSummary> summarise(Module& root, Tensors inputs);

}  // namespace kiln::nn
