#include "optim/rule.h"

namespace kiln::optim {

NamedTensors Rule::fresh_state() const {
  NamedTensors state;
  for (const Slot& slot : slots) state.add(slot.name, {});
  return state;
}

int64_t count_step(Tensor& slot) {
  if (!slot.defined()) slot = at::zeros({}, at::kLong);
  return ++*slot.mutable_data_ptr<int64_t>();
}

const Tensor& zeros_at_first(Tensor& slot, const Tensor& parameter) {
  if (!slot.defined()) slot = at::zeros_like(parameter);
  return slot;
}

Tensor as_reals(const Tensor& tensor) {
  return tensor.is_complex() ? at::view_as_real(tensor) : tensor;
}

Tensor real_gradient(const Tensor& parameter) {
  return as_reals(parameter.grad().to(parameter.device(), parameter.scalar_type()).resolve_conj());
}

const Rules& all_rules() {
  static const Rules table = [] {
    Rules rules;
    add_adagrad(rules);
    add_adam(rules);
    add_lamb(rules);
    add_lbfgs(rules);
    add_rmsprop(rules);
    add_sgd(rules);
    return rules;
  }();
  return table;
}

}  // namespace kiln::optim
