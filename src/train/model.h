// A module, a loss and an optimizer, with the data and options to train and test them.
//
// A callback module runs q code in the middle of a pass, and that code may edit or free the model.
// So whatever runs the module works on its own copy of the model.
#pragma once

#include "nn/module.h"
#include "optim/optimizer.h"
#include "train/metrics.h"
#include "train/phase.h"
#include "train/precision.h"

namespace kiln::data {
struct Encoding;
}

namespace kiln::train {

class OpenWindows;
struct Progress;
class World;

struct BatchLoss {
  Tensor value;  // one number, to be minimised
  // The batch's weight in a mean over several batches. Empty if the loss's reduction is a sum.
  std::optional<double> weight;
  // While checks are deferred for a CUDA graph, the weight cannot be read on the host. This tensor
  // then holds it, and `weight` is 1.
  Tensor unread_weight;

  // Pairs `value`, the mean that `loss` gave for `inputs` of `rows` rows, with its weight.
  static BatchLoss mean_by(nn::Module& loss, Tensor value, const Tensors& inputs, int64_t rows);
};

struct Model {
  // Fails if training could change nothing.
  void check() const;
  at::Device device() const;

  nn::ModulePointer module;
  nn::Loss loss;
  optim::OptimizerPointer optimizer;
  Phase train{true};
  Phase test{false, {.batchsize = 100}};
  // Both are null until `fit` has run.
  std::shared_ptr<const data::Encoding> encoding;
  std::shared_ptr<Progress> progress;
  // The latest rows that `adapt` was given, or null. They are not saved.
  std::shared_ptr<OpenWindows> windows;
  // The loss scale for half precision. It is not saved.
  std::shared_ptr<LossScale> scale = std::make_shared<LossScale>();
};

using ModelPointer = std::shared_ptr<Model>;
using PhaseOf = Phase Model::*;

// Runs the module and the loss, and adds to the gradients.
BatchResult backward(const Model& model, const data::Batch& batch);

// Clips the optimizer's gradients as the options say. Returns the norms before clipping: one in
// all, one for each group, or none if the options do not clip by norm.
Tensors clip(const optim::Optimizer& optimizer, const Settings& settings);

// One step of the optimizer on one batch. Returns the loss before the step.
Tensor train_step(const Model& model, const data::Batch& batch);

// One pass over a phase's data, or over `data`, which replaces it, with an optimizer step for each
// batch when training. The phase is unchanged if the pass fails. The ranks of the world split each
// training batch.
NamedTensors run_pass(Model& model, PhaseOf which, std::optional<data::Dataset> data, World& world);

// Runs the module over the training data as it is ordered, in training mode and without gradients.
void forward_pass(Model& model);

}  // namespace kiln::train
