#include "train/fit/step.h"

#include <c10/util/ScopeExit.h>

namespace kiln::train {
namespace {

struct NotFinite {};

// A sum is not finite if any of its terms is not.
bool has_finite_gradients(const optim::Optimizer& optimizer) {
  Tensors sums;
  for (const Tensor& parameter : optimizer.parameters()) {
    const Tensor& gradient = parameter.grad();
    if (!gradient.defined()) continue;
    const bool is_narrow = gradient.element_size() < 4;
    sums.push_back(is_narrow ? gradient.sum(at::kFloat) : gradient.sum());
  }
  return sums.empty() ||
         std::isfinite(std::abs(at::stack(sums).sum().item<c10::complex<double>>()));
}

void copy_each(const Tensors& targets, const Tensors& sources) {
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < targets.size(); ++i) targets[i].copy_(sources[i]);
}

}  // namespace

GuardedStep::GuardedStep(const Model& model) : model_(model) {
  // Only a running statistic changes as the module runs, and other buffers can be large.
  for (const auto& [name, buffer] : model.module->all_buffers()) {
    if (name.ends_with("running_mean") || name.ends_with("running_var") ||
        name.ends_with("num_batches_tracked")) {
      exposed_.push_back(buffer);
    }
  }
  for (const Tensor& tensor : exposed_) copies_.push_back(at::empty_like(tensor));
}

std::optional<double> GuardedStep::operator()(const std::function<Tensor()>& loss,
                                              double rate_factor) {
  optim::Optimizer& optimizer = *model_.optimizer;
  const auto rate_of = [&](size_t group) -> double& {
    return optimizer.rule().learning_rate(optimizer.groups[group].options);
  };
  c10::SmallVector<double, 4> rates;
  for (size_t group = 0; group < optimizer.groups.size(); ++group) {
    rates.push_back(std::exchange(rate_of(group), rate_of(group) * rate_factor));
  }
  const auto put_rates_back = c10::make_scope_exit([&] {
    for (size_t group = 0; group < rates.size(); ++group) rate_of(group) = rates[group];
  });

  copy_each(copies_, exposed_);
  std::optional<double> before;
  try {
    optimizer.step([&] {
      const at::AutoGradMode gradients(true);
      optimizer.drop_gradients();
      const Tensor value = loss();
      const auto number = value.item<double>();
      if (!std::isfinite(number)) throw NotFinite();
      if (!value.requires_grad()) fail("the loss depends on no parameter that can be trained");
      value.backward();
      if (!has_finite_gradients(optimizer)) throw NotFinite();
      if (!before) before = number;
      clip(optimizer, model_.train.settings);
      return value.detach();
    });
  } catch (const NotFinite&) {
    optimizer.drop_gradients();
    copy_each(exposed_, copies_);
    return std::nullopt;
  } catch (...) {
    copy_each(exposed_, copies_);
    throw;
  }
  return before;
}

}  // namespace kiln::train
