// Mixed-precision training: autocast, TF32 and loss scaling.
#pragma once

#include "tensor/aten.h"

namespace kiln::train {

class Precision {
 public:
  Precision(std::string_view name, at::Device device);

  bool scales_loss() const { return narrow_ == at::kHalf; }
  // Runs a forward pass under autocast, and widens its results to floats for the loss.
  Tensors forward(c10::function_ref<Tensors()> run) const;
  // Calls `run`, with TF32 allowed if the precision is tf32.
  void with_kernels(c10::function_ref<void()> run) const;

 private:
  at::DeviceType device_;
  std::optional<at::ScalarType> narrow_;
  bool uses_tf32_;
};

// Dynamic loss scaling, as in torch.amp.GradScaler. It keeps small gradients from underflowing in
// half precision.
struct LossScale {
  void update(bool overflowed);

  double factor = 65536;
  int64_t good_steps = 0;
};

}  // namespace kiln::train
