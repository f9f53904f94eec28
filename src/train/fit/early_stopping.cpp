#include "train/fit/early_stopping.h"

namespace kiln::train {
namespace {

NamedTensors snapshot_of(nn::Module& module) {
  NamedTensors copies = module.all_tensors();
  for (auto& [name, tensor] : copies) tensor = tensor.detach().clone();
  return copies;
}

void restore_snapshot(nn::Module& module, const NamedTensors& snapshot) {
  const auto alike = [](const auto& own, const auto& kept) {
    return own.name == kept.name && own.tensor.sizes() == kept.tensor.sizes();
  };
  const NamedTensors own = module.all_tensors();
  if (!std::ranges::equal(own, snapshot, alike)) {
    fail("the network has changed since its best weights were kept");
  }
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < snapshot.size(); ++i) own[i].copy_(snapshot[i]);
}

}  // namespace

void EarlyStopping::consider_latest_epoch() {
  if (!progress_.settings.patience || !monitor_.gains(progress_.epochs(), progress_.best_epoch)) {
    return;
  }
  progress_.best = snapshot_of(module_);
  progress_.best_epoch = progress_.epochs();
}

bool EarlyStopping::is_out_of_patience() const {
  const std::optional<int64_t> patience = progress_.settings.patience;
  const int64_t since = std::max(progress_.best_epoch, progress_.waits_since);
  return patience && progress_.epochs() - since >= *patience;
}

bool EarlyStopping::restore_best() {
  if (!progress_.settings.patience || progress_.best.empty()) return false;
  NamedTensors latest = snapshot_of(module_);
  restore_snapshot(module_, progress_.best);
  progress_.latest = std::move(latest);
  return true;
}

void EarlyStopping::restore_latest() {
  if (progress_.latest.empty()) return;
  restore_snapshot(module_, progress_.latest);
  progress_.latest = {};
}

}  // namespace kiln::train
