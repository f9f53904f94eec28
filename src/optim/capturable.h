// An optimizer's step that reads nothing on the host, so that a CUDA graph can record it.
// It runs the kernels that `Optimizer::step` does, and works on the CPU too.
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
// parameters, make a new one. `Optimizer::step` may run between `store_counts` and `load_counts`.
#pragma once

#include "optim/fused.h"

namespace kiln::optim {

class CapturableStep {
 public:
  // Why there can be none, given the gradients that the parameters now have.
  static std::optional<std::string> obstacle(const Optimizer& optimizer);

  // Starts the state, and copies counts and rates to the device. Fails if there is an obstacle.
  explicit CapturableStep(OptimizerPointer optimizer);

  // Gives the device each group's present learning rate, times `factor`.
  void set_rates(double factor = 1);
  // Both are a single real. If `found_inf` is 1 and not 0, nothing changes and no step is counted.
  // Gradients are divided by `grad_scale`.
  void run(const std::optional<Tensor>& found_inf = {},
           const std::optional<Tensor>& grad_scale = {});
  // A replay changes the parameters behind the back of their version counters.
  void mark_changed() const;
  // Copy the counts of steps to the optimizer's state, which waits for the device, and back.
  void store_counts() const;
  void load_counts();

 private:
  struct Part {
    size_t group = 0;
    std::vector<size_t> positions;  // in the group
    Tensors parameters;
    Tensor rate;
    std::optional<double> rate_held;
    Tensor counts;  // longs, since a real stops counting at 2^24
  };

  Bucket bucket_of(const Part& part) const;

  OptimizerPointer optimizer_;
  std::optional<size_t> count_slot_;
  std::vector<Part> parts_;
};

}  // namespace kiln::optim
