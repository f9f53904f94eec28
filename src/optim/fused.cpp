#include "optim/fused.h"

#include <cfloat>

#include "tensor/linked.h"

namespace kiln::optim {
namespace {

// A fused kernel pairs elements by memory offset, so the strides must match.
Tensor laid_out_like(const Tensor& parameter, Tensor tensor) {
  const bool fits = tensor.strides() == parameter.strides() &&
                    tensor.dtype() == parameter.dtype() && tensor.device() == parameter.device() &&
                    !tensor.is_neg() && !tensor._is_zerotensor();
  if (fits) return tensor;
  return at::empty_strided(parameter.sizes(), parameter.strides(), parameter.options())
      .copy_(tensor);
}

// A GPU's kernel reads the step counts from the device, as float32.
Tensors counts_on(at::Device device, const Tensors& counts) {
  return at::stack(counts).to(at::kFloat).to(device, /*non_blocking=*/true).unbind();
}

}  // namespace

bool is_fusable(const Rule& rule, const Tensor& parameter) {
  const Tensor& gradient = parameter.grad();
  if (!rule.fused || !gradient.defined() || gradient.layout() != at::kStrided) return false;
  // Some releases' CPU kernels are wrong for 16-bit numbers.
  const at::ScalarType type = c10::toRealValueType(parameter.scalar_type());
  const bool is_wide = type == at::kFloat || type == at::kDouble;
  const bool is_narrow = type == at::kHalf || type == at::kBFloat16;
  const bool has_kernel =
      parameter.is_cuda() ? is_wide || is_narrow : parameter.is_cpu() && is_wide;
  return has_kernel && parameter.layout() == at::kStrided && parameter.numel() > 0 &&
         parameter.is_non_overlapping_and_dense() && !parameter.is_neg();
}

void add_to_bucket(std::vector<Bucket>& buckets, Parameter& parameter) {
  const auto found = std::ranges::find_if(buckets, [&](const Bucket& bucket) {
    const Tensor& first = bucket.front()->tensor;
    return first.device() == parameter.tensor.device() && first.dtype() == parameter.tensor.dtype();
  });
  (found == buckets.end() ? buckets.emplace_back() : *found).push_back(&parameter);
}

FusedArguments fused_arguments(const Rule& rule, const Bucket& bucket) {
  FusedArguments call;
  call.state.resize(rule.slots.size());
  call.parameters.reserve(bucket.size());
  call.gradients.reserve(bucket.size());
  for (Parameter* parameter : bucket) {
    const Tensor& reals = call.parameters.emplace_back(as_reals(parameter->tensor));
    call.gradients.push_back(
        tensor::unlinked(laid_out_like(reals, real_gradient(parameter->tensor))));
    for (size_t i = 0; i < rule.slots.size(); ++i) {
      Tensor& held = parameter->state[i];
      if (rule.slots[i].holds == Slot::count) {
        if (!held.defined()) held = at::zeros({}, at::kLong);
      } else if (held.defined()) {
        held = laid_out_like(reals, held);
      }
      call.state[i].push_back(held);
    }
  }
  return call;
}

void fused_step(const Rule& rule, args::Options& options, const Bucket& bucket) {
  FusedArguments call = fused_arguments(rule, bucket);
  call.rate = at::scalar_tensor(rule.learning_rate(options), at::kDouble);
  const at::Device device = call.parameters.front().device();
  for (size_t i = 0; i < rule.slots.size(); ++i) {
    if (rule.slots[i].holds != Slot::count) continue;
    for (Tensor& count : call.state[i]) count_step(count);
    if (!device.is_cpu()) call.state[i] = counts_on(device, call.state[i]);
  }
  mark_changed(call.parameters);
  rule.fused(options, call);
  if (!device.is_cpu() || !rule.flush_subnormals) return;
  for (const Parameter* parameter : bucket) rule.flush_subnormals(options, parameter->state);
}

void mark_changed(const Tensors& parameters) {
  for (const Tensor& parameter : parameters) parameter.unsafeGetTensorImpl()->bump_version();
}

void flush_near_subnormals(const Tensor& average, double margin) {
  const double smallest = average.scalar_type() == at::kDouble ? DBL_MIN : FLT_MIN;
  Tensor result = average;
  at::hardshrink_out(result, average, smallest * margin);
}

}  // namespace kiln::optim
