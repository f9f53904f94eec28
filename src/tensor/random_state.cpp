#include "tensor/random_state.h"

namespace kiln::tensor {

Tensor random_state(at::Device device) {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock(generator.mutex());
  return generator.get_state();
}

void set_random_state(const Tensor& state, at::Device device) {
  if (!state.defined()) return;
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock(generator.mutex());
  generator.set_state(state);
}

void set_seed(uint64_t seed, at::Device device) {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock(generator.mutex());
  generator.set_current_seed(seed);
}

SeedGuard::SeedGuard(std::optional<int64_t> seed, at::Device device) {
  if (!seed) return;
  on_cpu_.emplace();
  set_seed(*seed);
  if (!device.is_cuda()) return;
  on_device_.emplace(device);
  set_seed(*seed, device);
}

}  // namespace kiln::tensor
