#include "nn/composites/parts.h"
#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

Lowered lower_sequence(const Layer& layer) {
  Values values = layer.inputs;
  for (size_t i = 0; i < layer.module.children().size(); ++i) {
    values = {layer.plan.lower_child(layer.module, i, values)};
  }
  return values[0];
}

// With one input, these are sequences too.
Lowered lower_chain(const Layer& layer) {
  if (layer.inputs.size() > 1) return {};
  return lower_sequence(layer);
}

size_t branches_of(const nn::Module& module) {
  return module.children().size() > 1 && nn::is_sequence(module.child(1)) ? 2 : 1;
}

// If it does, the other branch sees the change, which only ATen reproduces.
bool may_overwrite_input(nn::Module& branch) {
  for (const nn::Node& node : branch.nodes()) {
    const nn::Kind& kind = node.module->kind();
    if (kind.name == "callback" ||
        (kind.in_place && kind.in_place(*node.module) && !kind.name.ends_with("drop")))
      return true;
    if (!node.module->parameters.empty()) break;
  }
  return false;
}

bool has_safe_branches(nn::Module& module) {
  return !may_overwrite_input(module.child(0)) &&
         (branches_of(module) == 1 || !may_overwrite_input(module.child(1)));
}

Lowered lower_residual(const Layer& layer) {
  nn::Module& module = layer.module;
  if (layer.inputs.size() > 1 || !has_safe_branches(module)) return {};
  const size_t branches = branches_of(module);
  const auto shape_of = [&](size_t i) {
    return i < branches ? Lowering::result_shape(module.child(i), layer.inputs) : layer.x;
  };
  const auto first = shape_of(0);
  const auto second = shape_of(1);
  if (!first || !second || first->sizes != second->sizes || first->batch_dim != second->batch_dim ||
      first->is_index || second->is_index) {
    return {};
  }
  layer.plan.hold(layer.x);
  const Value left = layer.plan.lower_child(module, 0, layer.inputs);
  const Value right = branches == 2 ? layer.plan.lower_child(module, 1, layer.inputs) : layer.x;
  const Value total = layer.plan.sum(left, right);
  return branches < module.children().size() ? layer.plan.lower_child(module, branches, {total})
                                             : total;
}

Lowered lower_join(const Layer& layer) {
  nn::Module& module = layer.module;
  if (layer.inputs.size() == 1 && !has_safe_branches(module)) return {};
  const size_t branches = branches_of(module);
  for (const Value& input : layer.inputs) layer.plan.hold(input);
  const Value left = layer.plan.lower_child(module, 0, {layer.x});
  const Value& y = layer.inputs.back();
  return layer.plan.lower_child(module, branches,
                                {left, branches == 2 ? layer.plan.lower_child(module, 1, {y}) : y});
}

Lowered lower_by_mode(const Layer& layer) {
  return layer.module.children().size() < 2 ? layer.x
                                            : layer.plan.lower_child(layer.module, 1, layer.inputs);
}

}  // namespace

Value Lowering::sum(Value left, Value right) {
  if (left.time_dim != right.time_dim) {
    left = whole(left);
    right = whole(right);
  }
  if (open_linear(right)) std::swap(left, right);
  right = arranged(right, left.order);
  if (Linear* linear = open_linear(left);
      linear && linear->addend < 0 && left.buffer != right.buffer) {
    linear->addend = right.buffer;
    note_fused("add", {right});
    return left;
  }
  const Value y = fresh(left);
  return emit(
      "add", {left, right}, y,
      [a = left.buffer, b = right.buffer, to = y.buffer, count = y.count()](const Frame& frame) {
        kernels().add(frame.at(a), frame.at(b), count * frame.batch, frame.at(to));
      });
}

void add_container_rules(Rules& rules) {
  for (const char* name : {"sequential", "seqnest"}) rules[name] = lower_sequence;
  for (const char* name : {"seqdict", "seqlist", "recur"}) rules[name] = lower_chain;
  rules["residual"] = lower_residual;
  rules["seqjoin"] = lower_join;
  rules["transform"] = lower_by_mode;
}

}  // namespace kiln::plan
