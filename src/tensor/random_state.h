// The state of a device's default generator, read and set under its lock.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

Tensor random_state(at::Device device = at::kCPU);
// An undefined state changes nothing.
void set_random_state(const Tensor& state, at::Device device = at::kCPU);
void set_seed(uint64_t seed, at::Device device = at::kCPU);

// Restores the CPU generator's state on destruction, like torch.random.fork_rng, so that an
// internal check does not disturb a seeded program.
class RandomStateGuard {
 public:
  RandomStateGuard() = default;
  // NOLINTNEXTLINE(bugprone-exception-escape): a generator takes back the state that it gave
  ~RandomStateGuard() { set_random_state(state_); }
  RandomStateGuard(const RandomStateGuard&) = delete;
  RandomStateGuard& operator=(const RandomStateGuard&) = delete;

 private:
  Tensor state_ = random_state();
};

}  // namespace kiln::tensor
