#include "nn/composites/parts.h"

namespace kiln::nn {

bool is_sequence(const Module& module) { return module.kind().has(Trait::sequence); }

void check_is_sequence(const Module& parent, const Module& child) {
  if (is_sequence(child)) return;
  fail(parent.kind().name, " needs a sequential here, got ", child.kind().name);
}

void check_can_run(const Module& parent, const Module& child) {
  if (child.kind().forward) return;
  fail(child.kind().name, " only holds things, and cannot be run as part of ", parent.kind().name);
}

std::string own_name_or(const Module& child, const std::string& otherwise) {
  return child.name().empty() ? otherwise : child.name();
}

std::string next_position(const Module& parent) { return std::to_string(parent.children().size()); }

Tensor optional_input(const Tensors& inputs, size_t index) {
  if (index >= inputs.size() || !inputs[index].defined()) return {};
  return inputs[index].dim() == 1 && inputs[index].numel() == 0 ? Tensor() : inputs[index];
}

Tensors unshared_inputs(const Module& child, Tensors inputs) {
  if (!child.writes_when_evaluated()) return inputs;
  for (Tensor& input : inputs) {
    if (input.defined()) input = input.clone();
  }
  return inputs;
}

Tensor run_for_one(Module& child, Tensors inputs) {
  while (inputs.size() > 1 && !inputs.back().defined()) inputs.pop_back();
  Tensors results = child.forward(inputs);
  if (results.size() != 1) fail(child.kind().name, " gives several results where one is needed");
  return std::move(results.front());
}

void fill_glorot(const Tensor& weight) {
  const int64_t fans =
      (weight.size(0) + weight.size(1)) * c10::multiply_integers(weight.sizes().slice(2));
  const double bound = std::sqrt(3.0) * std::sqrt(2 / static_cast<double>(fans));
  weight.uniform_(-bound, bound);
}

}  // namespace kiln::nn
