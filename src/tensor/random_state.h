// The state of a device's default generator, read and set under its lock.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

Tensor random_state(at::Device device = at::kCPU);
// An undefined state changes nothing.
void set_random_state(const Tensor& state, at::Device device = at::kCPU);
void set_seed(uint64_t seed, at::Device device = at::kCPU);

}  // namespace kiln::tensor
