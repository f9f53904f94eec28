#include "tensor/deferred_checks.h"

namespace kiln::tensor {
namespace {

thread_local const DeferredChecks* deferring = nullptr;

}  // namespace

DeferredChecks::DeferredChecks(Tensor failed)
    : failed_(std::move(failed)), outer_(std::exchange(deferring, this)) {}

DeferredChecks::~DeferredChecks() { deferring = outer_; }

const DeferredChecks* DeferredChecks::of(const Tensor& values) {
  return deferring && deferring->failed_.device() == values.device() ? deferring : nullptr;
}

Tensor DeferredChecks::require(const Tensor& values, const Tensor& valid,
                               const at::Scalar& harmless) const {
  const Tensor invalid = valid.logical_not();
  failed_.masked_fill_(invalid.any(), 1);
  return values.masked_fill(invalid, harmless);
}

}  // namespace kiln::tensor
