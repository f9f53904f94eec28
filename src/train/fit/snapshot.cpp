#include "train/fit/snapshot.h"

namespace kiln::train {

NamedTensors snapshot_of(nn::Module& module) {
  NamedTensors copies = module.all_tensors();
  for (auto& [name, tensor] : copies) tensor = tensor.detach().clone();
  return copies;
}

void check_snapshot(nn::Module& module, const NamedTensors& snapshot) {
  const auto alike = [](const auto& own, const auto& kept) {
    return own.name == kept.name && own.tensor.sizes() == kept.tensor.sizes();
  };
  if (snapshot.empty() || std::ranges::equal(module.all_tensors(), snapshot, alike)) return;
  fail("the network has changed since its best weights were kept");
}

void restore_snapshot(nn::Module& module, const NamedTensors& snapshot) {
  check_snapshot(module, snapshot);
  const at::NoGradGuard no_grad;
  const NamedTensors own = module.all_tensors();
  for (size_t i = 0; i < snapshot.size(); ++i) own[i].copy_(snapshot[i]);
}

}  // namespace kiln::train
