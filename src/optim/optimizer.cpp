#include "optim/optimizer.h"

#include <ATen/MemoryOverlap.h>

#include <unordered_set>

#include "optim/fused.h"
#include "optim/gradients.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::optim {
namespace {

void check_updatable(const Tensor& parameter) {
  if (parameter.is_sparse()) fail("a sparse parameter cannot be optimized");
  if (!parameter.is_floating_point() && !parameter.is_complex()) {
    fail("a parameter of ", tensor::dtype_of(parameter.scalar_type()).name,
         "s cannot be optimized");
  }
  tensor::check_writable(as_reals(parameter));
}

}  // namespace

Tensors Group::tensors() const {
  const auto all = parameters | std::views::transform(&Parameter::tensor);
  return {all.begin(), all.end()};
}

void Optimizer::edit_group(size_t index, args::Options options, const Tensors& added) {
  if (rule_.minimize && index > 0) fail(rule_.name, " can have only one group");
  std::unordered_set<const void*> held;
  for (const Tensor& tensor : parameters()) held.insert(tensor.unsafeGetTensorImpl());
  for (const Tensor& tensor : added) {
    if (!tensor.defined()) fail("an undefined tensor cannot be optimized");
    if (!tensor.is_leaf()) fail("only a leaf can be optimized, and this tensor was computed");
    if (!held.insert(tensor.unsafeGetTensorImpl()).second) {
      fail("a parameter may be given to an optimizer only once");
    }
  }

  if (groups.empty()) defaults_ = options;
  Group& group = index == groups.size() ? groups.emplace_back() : groups.at(index);
  group.options = std::move(options);
  for (const Tensor& tensor : added) group.parameters.push_back({tensor, rule_.fresh_state()});
  // A state that spans all the parameters no longer fits.
  if (rule_.minimize && !added.empty()) group.parameters.front().state = rule_.fresh_state();
}

Tensors Optimizer::parameters() const {
  Tensors result;
  for (const Group& group : groups) std::ranges::copy(group.tensors(), std::back_inserter(result));
  return result;
}

void Optimizer::drop_gradients() {
  for (Group& group : groups) {
    for (Parameter& parameter : group.parameters) parameter.tensor.mutable_grad().reset();
  }
}

void Optimizer::prepare() {
  for (Group& group : groups) {
    for (Parameter& parameter : group.parameters) {
      if (parameter.tensor.grad().defined()) prepare(parameter);
    }
  }
}

void Optimizer::prepare(Parameter& parameter) const {
  const Tensor& gradient = parameter.tensor.grad();
  check_updatable(parameter.tensor);
  if (gradient.is_sparse() && !rule_.takes_sparse) {
    fail(rule_.name, " cannot use sparse gradients: use sgd or adagrad");
  }
  if (gradient.is_sparse() && gradient.is_complex()) fail("a sparse gradient must not be complex");
  const auto check_shape = [](const char* name, const Tensor& held, const Tensor& like) {
    if (held.sizes() == like.sizes()) return;
    fail("a parameter is now ", tensor::shape_text(like.sizes()), ", but its ", name, " is ",
         tensor::shape_text(held.sizes()));
  };
  check_shape("gradient", gradient, parameter.tensor);
  const Tensor reals = as_reals(parameter.tensor);
  for (size_t i = 0; i < rule_.slots.size(); ++i) {
    Tensor& held = parameter.state[i];
    if (!held.defined() || rule_.slots[i].holds != Slot::elements) continue;
    check_shape(rule_.slots[i].name, held, reals);
    held = held.to(reals.options());
  }
}

void Optimizer::step() {
  if (!rule_.update) fail(rule_.name, " has to measure the loss as it goes: use backstep or run");
  const at::NoGradGuard no_grad;
  prepare();
  Tensor norm;
  for (Group& group : groups) {
    const bool normalizes = rule_.normalizes && rule_.normalizes(group.options);
    if (normalizes && !norm.defined()) {
      norm = gradient_norm(parameters(), 2);
      norm.masked_fill_(norm == 0, 1);
    }
    std::vector<Bucket> buckets;
    for (Parameter& parameter : group.parameters) {
      auto& [tensor, state] = parameter;
      if (!tensor.grad().defined()) continue;
      if (is_fusable(rule_, tensor) &&
          !(rule_.needs_plain_step && rule_.needs_plain_step(group.options, state))) {
        rule_.start(group.options, as_reals(tensor), state);
        add_to_bucket(buckets, parameter);
        continue;
      }
      Tensor gradient = real_gradient(tensor);
      if (normalizes)
        gradient = gradient.div(norm.to(gradient.device())).to(gradient.scalar_type());
      rule_.update(group.options, as_reals(tensor), gradient, state);
    }
    for (const Bucket& bucket : buckets) fused_step(rule_, group.options, bucket);
  }
}

void Optimizer::step(const Evaluate& evaluate) {
  if (!rule_.minimize || groups.front().parameters.empty()) {
    evaluate();
    if (rule_.update) step();
    return;
  }
  // A copy, since `evaluate` can run q code that edits this optimizer.
  Group group = groups.front();
  for (const auto& [tensor, state] : group.parameters) {
    if (tensor.requires_grad()) check_updatable(tensor);
  }
  const at::NoGradGuard no_grad;
  NamedTensors& state = group.parameters.front().state;
  rule_.minimize(group.options, group.tensors(), state, evaluate);
  groups.front().parameters.front().state = std::move(state);
}

}  // namespace kiln::optim
