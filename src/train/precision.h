// Training in fewer bits than the parameters have.
#pragma once

#include "tensor/aten.h"

namespace kiln::train {

class Precision {
 public:
  Precision(std::string_view name, at::Device device);

  bool scales_loss() const { return narrow_ == at::kHalf; }
  // Runs a forward pass under autocast, and widens its results to floats for the loss.
  Tensors forward(c10::function_ref<Tensors()> run) const;
  // Runs anything with TF32 allowed, if that is the precision.
  void with_kernels(c10::function_ref<void()> run) const;

 private:
  at::DeviceType device_;
  std::optional<at::ScalarType> narrow_;
  bool uses_tf32_;
};

// What keeps small gradients from vanishing in half precision, as in torch.amp.GradScaler.
struct LossScale {
  void update(bool overflowed);

  double factor = 65536;
  int64_t good_steps = 0;
};

}  // namespace kiln::train
