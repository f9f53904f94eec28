#include "optim/gradients.h"

#include <unordered_set>

#include "base/error.h"

namespace kiln::optim {
namespace {

// The stored numbers of each gradient. A sparse one first has its repeated entries added up.
Tensors gradient_values(const Tensors& tensors) {
  std::unordered_set<const void*> seen;
  Tensors values;
  for (const Tensor& tensor : tensors) {
    if (!tensor.defined() || !seen.insert(tensor.unsafeGetTensorImpl()).second) continue;
    Tensor& gradient = tensor.mutable_grad();
    if (!gradient.defined()) continue;
    if (gradient.is_sparse()) gradient = gradient.coalesce();
    Tensor stored = gradient.is_sparse() ? gradient._values() : gradient;
    if (stored.numel() > 0) values.push_back(std::move(stored));
  }
  return values;
}

Tensor joint_norm(const Tensors& values, double order) {
  if (values.empty()) return at::zeros({}, at::kDouble);
  Tensors norms;
  norms.reserve(values.size());
  for (const Tensor& part : values) {
    const Tensor wide = part.to(at::promote_types(part.scalar_type(), at::kFloat));
    norms.push_back(at::linalg_vector_norm(wide, order).to(values[0].device(), at::kDouble));
  }
  return at::linalg_vector_norm(at::stack(norms), order);
}

}  // namespace

Tensor gradient_norm(const Tensors& tensors, double order) {
  const at::NoGradGuard no_grad;
  return joint_norm(gradient_values(tensors), order);
}

Tensor clip_norm(const Tensors& tensors, double limit, double order) {
  const at::NoGradGuard no_grad;
  const Tensors values = gradient_values(tensors);
  Tensor norm = joint_norm(values, order);
  const Tensor scale = (limit / (norm + 1e-6)).clamp_max(1);
  for (const Tensor& part : values) part.mul_(scale.to(part.device()));
  return norm;
}

void clip_values(const Tensors& tensors, double limit) {
  const at::NoGradGuard no_grad;
  const Tensors values = gradient_values(tensors);
  if (std::ranges::any_of(values, &Tensor::is_complex)) {
    fail("a complex gradient cannot be clipped by value: clip its norm");
  }
  for (const Tensor& part : values) {
    // ATen refuses a limit that the dtype cannot hold, but rounds a tensor's to infinity.
    const Tensor bound =
        at::scalar_tensor(limit, at::dtype(at::kDouble).device(part.device())).to(part.dtype());
    part.clamp_(-bound, bound);
  }
}

}  // namespace kiln::optim
