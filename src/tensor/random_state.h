// The state of a device's default generator, read and set under its lock.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

Tensor random_state(at::Device device = at::kCPU);
// An undefined state changes nothing.
void set_random_state(const Tensor& state, at::Device device = at::kCPU);
void set_seed(uint64_t seed, at::Device device = at::kCPU);

// Restores a generator's state on destruction, like torch.random.fork_rng, so that an internal
// check does not disturb a seeded program.
class RandomStateGuard {
 public:
  explicit RandomStateGuard(at::Device device = at::kCPU)
      : device_(device), state_(random_state(device)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): a generator takes back the state that it gave
  ~RandomStateGuard() { set_random_state(state_, device_); }
  RandomStateGuard(const RandomStateGuard&) = delete;
  RandomStateGuard& operator=(const RandomStateGuard&) = delete;

 private:
  at::Device device_;
  Tensor state_;
};

// With a seed, seeds the generators of the CPU and of the device for a scope. Without one, it does
// nothing.
class SeedGuard {
 public:
  explicit SeedGuard(std::optional<int64_t> seed, at::Device device = at::kCPU);

 private:
  std::optional<RandomStateGuard> on_cpu_, on_device_;
};

}  // namespace kiln::tensor
