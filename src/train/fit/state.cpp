#include "train/fit/state.h"

namespace kiln::train {
namespace {

NamedTensors weights_and_buffers(nn::Module& module) {
  NamedTensors all = module.all_parameters();
  for (const auto& [name, buffer] : module.all_buffers()) all.add(name, buffer);
  return all;
}

}  // namespace

NamedTensors snapshot_of(nn::Module& module) {
  NamedTensors copies = weights_and_buffers(module);
  for (auto& [name, tensor] : copies) tensor = tensor.detach().clone();
  return copies;
}

void check_snapshot(nn::Module& module, const NamedTensors& snapshot) {
  const auto alike = [](const auto& own, const auto& kept) {
    return own.name == kept.name && own.tensor.sizes() == kept.tensor.sizes();
  };
  if (snapshot.empty() || std::ranges::equal(weights_and_buffers(module), snapshot, alike)) return;
  fail("the network has changed since its best weights were kept");
}

void restore_snapshot(nn::Module& module, const NamedTensors& snapshot) {
  check_snapshot(module, snapshot);
  const at::NoGradGuard no_grad;
  const NamedTensors own = weights_and_buffers(module);
  for (size_t i = 0; i < snapshot.size(); ++i) own[i].copy_(snapshot[i]);
}

Tensor random_state(at::Device device) {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock(generator.mutex());
  return generator.get_state();
}

void set_random_state(at::Device device, const Tensor& state) {
  if (!state.defined()) return;
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock(generator.mutex());
  generator.set_state(state);
}

}  // namespace kiln::train
