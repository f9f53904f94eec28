// An optimizer step with no host synchronisation, so that a CUDA graph can capture it. It runs the
// same kernels as `Optimizer::step`, and works on the CPU too.
//
//   backward();                                  gradients say which parameters take part
//   if (!CapturableStep::obstacle(optimizer)) {
//     CapturableStep step(pointer);              outside the capture
//     capture: drop_gradients(); backward(); step.run();
//     for each batch: step.set_rates(); replay; step.mark_changed();
//     step.store_counts();                       before the state is read, or stepped otherwise
//   }
//
// Options other than `lr` are fixed by the capture. After any other change to the optimizer or its
// parameters, make a new CapturableStep. `Optimizer::step` may run between `store_counts` and
// `load_counts`.
#pragma once

#include "optim/fused.h"

namespace kiln::optim {

class CapturableStep {
 public:
  // Why the step cannot be captured, given the parameters' current gradients. Empty if it can be.
  static std::optional<std::string> obstacle(const Optimizer& optimizer);

  // Initialises the optimizer's state, and copies step counts and learning rates to the device.
  // Fails if there is an obstacle.
  explicit CapturableStep(OptimizerPointer optimizer);

  // Copies each group's current learning rate, times `factor`, to the device.
  void set_rates(double factor = 1);
  // Both arguments are float32 scalars, as from a GradScaler. If `found_inf` is 1, nothing changes
  // and no step is counted. Gradients are divided by `grad_scale`.
  void run(const std::optional<Tensor>& found_inf = {},
           const std::optional<Tensor>& grad_scale = {});
  // Bumps the parameters' version counters, which a graph's replay does not do.
  void mark_changed() const;
  // `store_counts` copies the step counts to the optimizer's state, and so waits for the device.
  // `load_counts` copies them back.
  void store_counts() const;
  void load_counts();

 private:
  struct Part {
    size_t group = 0;
    std::vector<size_t> positions;  // in the group
    Tensors parameters;
    Tensor rate;
    std::optional<double> rate_held;
    Tensor counts;  // int64, since float32 stops counting at 2^24
  };

  Bucket bucket_of(const Part& part) const;

  OptimizerPointer optimizer_;
  std::optional<size_t> count_slot_;
  std::vector<Part> parts_;
};

}  // namespace kiln::optim
