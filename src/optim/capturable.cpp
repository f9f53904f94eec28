#include "optim/capturable.h"

#include <utility>

namespace kiln::optim {

std::optional<std::string> CapturableStep::obstacle(const Optimizer& optimizer) {
  const Rule& rule = optimizer.rule();
  if (!rule.fused) return text(rule.name, " has no fused kernel");
  for (const Group& group : optimizer.groups) {
    for (const auto& [tensor, state] : group.parameters) {
      if (!tensor.grad().defined() || tensor.numel() == 0) continue;
      if (tensor.grad().is_sparse()) return "a gradient is sparse";
      if (!is_fusable(rule, tensor)) return "no fused kernel takes a parameter's dtype or layout";
      if (rule.needs_plain_step && rule.needs_plain_step(group.options, state)) {
        return text(rule.name, " has yet to take its first step");
      }
    }
  }
  return std::nullopt;
}

CapturableStep::CapturableStep(OptimizerPointer optimizer) : optimizer_(std::move(optimizer)) {
  if (const auto reason = obstacle(*optimizer_)) fail("the step cannot be captured: ", *reason);
  const at::NoGradGuard no_grad;
  const Rule& rule = optimizer_->rule();
  optimizer_->prepare();
  for (size_t i = 0; i < rule.slots.size(); ++i) {
    if (rule.slots[i].holds == Slot::count) count_slot_ = i;
  }
  for (size_t index = 0; index < optimizer_->groups.size(); ++index) {
    Group& group = optimizer_->groups[index];
    std::vector<Bucket> buckets;
    for (Parameter& parameter : group.parameters) {
      if (!is_fusable(rule, parameter.tensor)) continue;
      rule.start(group.options, as_reals(parameter.tensor), parameter.state);
      add_to_bucket(buckets, parameter);
    }
    for (const Bucket& bucket : buckets) {
      Part& part = parts_.emplace_back();
      part.group = index;
      for (const Parameter* parameter : bucket) {
        part.positions.push_back(parameter - group.parameters.data());
      }
      part.parameters = fused_arguments(rule, bucket).parameters;
      const auto there = at::device(part.parameters.front().device());
      part.rate = at::empty({}, there.dtype(there.device().is_cpu() ? at::kDouble : at::kFloat));
      part.counts = at::zeros({std::ssize(bucket)}, there.dtype(at::kLong));
    }
  }
  load_counts();
  set_rates();
}

Bucket CapturableStep::bucket_of(const Part& part) const {
  Bucket bucket;
  bucket.reserve(part.positions.size());
  for (const size_t position : part.positions) {
    bucket.push_back(&optimizer_->groups[part.group].parameters[position]);
  }
  return bucket;
}

void CapturableStep::set_rates(double factor) {
  for (Part& part : parts_) {
    const double rate =
        factor * optimizer_->rule().learning_rate(optimizer_->groups[part.group].options);
    if (part.rate_held != rate) part.rate.fill_(rate);
    part.rate_held = rate;
  }
}

void CapturableStep::run(const std::optional<Tensor>& found_inf,
                         const std::optional<Tensor>& grad_scale) {
  const at::NoGradGuard no_grad;
  const Rule& rule = optimizer_->rule();
  size_t taking_part = 0;
  for (const Part& part : parts_) {
    taking_part += part.positions.size();
    for (const Parameter* parameter : bucket_of(part)) {
      if (is_fusable(rule, parameter->tensor)) continue;
      fail("a parameter has lost its gradient since the step was set up");
    }
  }
  const auto has_gradient = [](const Tensor& x) { return x.grad().defined() && x.numel() > 0; };
  if (std::cmp_not_equal(std::ranges::count_if(optimizer_->parameters(), has_gradient),
                         taking_part)) {
    fail("a parameter has gained a gradient since the step was set up");
  }
  optimizer_->prepare();

  for (const Part& part : parts_) {
    FusedArguments call = fused_arguments(rule, bucket_of(part));
    const auto reals = part.counts.options().dtype(at::kFloat);
    call.rate = part.rate;
    if (found_inf) call.found_inf = found_inf->to(reals).reshape({});
    if (grad_scale) call.grad_scale = grad_scale->to(reals).reshape({});
    if (count_slot_) {
      if (call.found_inf) {
        part.counts.add_(call.found_inf->ne(1));
      } else {
        part.counts.add_(1);
      }
      call.state[*count_slot_] = part.counts.to(reals).unbind();
    }
    rule.fused(optimizer_->groups[part.group].options, call);
  }
  mark_changed();
}

void CapturableStep::mark_changed() const {
  for (const Part& part : parts_) optim::mark_changed(part.parameters);
}

void CapturableStep::store_counts() const {
  if (!count_slot_) return;
  for (const Part& part : parts_) {
    const Tensor counts = part.counts.cpu();
    const int64_t* count = counts.const_data_ptr<int64_t>();
    for (Parameter* parameter : bucket_of(part)) {
      parameter->state[*count_slot_] = at::scalar_tensor(*count++, at::kLong);
    }
  }
}

void CapturableStep::load_counts() {
  if (!count_slot_) return;
  for (const Part& part : parts_) {
    Tensors counts;
    counts.reserve(part.positions.size());
    for (const Parameter* parameter : bucket_of(part))
      counts.push_back(parameter->state[*count_slot_]);
    part.counts.copy_(at::stack(counts));
  }
}

}  // namespace kiln::optim
