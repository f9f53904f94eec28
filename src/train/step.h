// The training step (forward, loss, backward, update), which `run`, `backstep` and `fit` share.
#pragma once

#include "train/model.h"

namespace kiln::train {

// One object serves one pass over the data.
class Step {
 public:
  struct Job {
    // These run the module and the loss. Both are given the batch on the module's device. A
    // replayed CUDA graph skips them, so they must have no side effects on the host.
    std::function<Tensors(const data::Batch&)> forward;
    std::function<BatchLoss(const data::Batch&, const Tensors& outputs)> loss;
    // Called once for each batch, as it was given, with its result from before the update. With a
    // CUDA graph the call may come some batches late, but no later than the batch that `is_last`.
    std::function<void(const data::Batch&, const BatchResult&)> observe;

    StepOptions options;
    bool loss_calls_q = false;
    // If set, the error for a loss or gradient that is not finite. Any failed step then leaves the
    // module's running statistics as they were, as well as its weights.
    std::optional<std::string> not_finite;

    // Hooks for distributed training. They surround the backward pass that ends an optimizer step,
    // even if the batch is empty; a line search has several such passes.
    //
    // Takes the total weight of this rank's batches in the step, and returns the divisor for their
    // weighted losses. The divisor is ignored if the loss's reduction is a sum.
    std::function<double(double weight)> before_backward;
    // Called before the gradients are unscaled, checked and clipped. `loss` is this rank's part of
    // the step's loss, as a double. The value left in `loss` is checked, and guides a line search.
    std::function<void(Tensor& loss)> after_backward;
  };

  struct BatchOptions {
    // Ends the optimizer's step, even if fewer than `accumulate` batches have gone into it. Only
    // after such a batch may the caller run q code, or use the optimizer's state.
    bool is_last = false;
    // Multiplies the optimizer's learning rates, if this batch ends a step.
    double rate_factor = 1;
    // Runs the batch eagerly. Set if its loss may be 0%0, since a CUDA graph cannot skip a batch.
    bool avoids_graph = false;
  };

  Step(const Model& model, Job job);
  ~Step();

  // Returns the module's outputs. A batch with no inputs runs nothing, but counts towards
  // `accumulate`.
  Tensors operator()(const data::Batch& batch, BatchOptions options);
  // To be called after the last batch.
  void finish();

  int64_t batches_in_step() const { return accumulate_; }

 private:
  class Replay;

  Tensors take(const data::Batch& batch, BatchOptions options, bool ends);
  BatchResult add_gradients(const data::Batch& batch, bool ends, const data::Batch* observed);
  bool settle_gradients();
  void update(double rate_factor);
  void begin();
  void keep_statistics();
  void restore_statistics();
  Tensors undone_on_failure(c10::function_ref<Tensors()> work);
  // One number, which is finite only if the loss and all the gradients are.
  Tensor checksum() const;

  const Model& model_;
  const Job job_;
  const at::Device device_;
  const Precision precision_;
  const int64_t accumulate_;

  // The state of the current optimizer step. The gradients are those of `loss_`, which is the sum
  // of the weighted losses divided by `divisor_`.
  int64_t batches_ = 0;
  double weight_ = 0, divisor_ = 0;
  Tensor loss_;
  // The running statistics, which a forward pass changes, and backups to restore after a failure.
  Tensors statistics_, backups_;

  std::unique_ptr<Replay> replay_;
  bool has_said_why_ = false;
};

}  // namespace kiln::train
