// Stochastic weight averaging: copying parameters, averaging them, and then gathering the running
// statistics of batch normalization again. Each function changes nothing if it fails.
#pragma once

#include "train/model.h"

namespace kiln::train {

// Sets each parameter that has a value of the same name.
void copy_matching(const NamedTensors& parameters, NamedTensors& values);

// Adds the parameters to their running averages, whose count is kept among them as ".n". Gives the
// new count.
int64_t add_to_averages(const NamedTensors& parameters, NamedTensors& averages);

struct NormLayer {
  std::string name;
  nn::ModulePointer module;
  args::Options options;  // as they were when the layer was listed
};

std::vector<NormLayer> batch_norm_layers(nn::Module& root);

// Resets the layers' statistics, and makes them plain averages by clearing each momentum. If
// `model` is not null and has training data, it gathers the statistics and restores the momentums.
void refit_statistics(const std::vector<NormLayer>& layers, Model* model);

}  // namespace kiln::train
