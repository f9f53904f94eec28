#include "ops/limits.h"

#include "base/error.h"
#include "tensor/deferred_checks.h"
#include "tensor/memory.h"
#include "tensor/tracing.h"

namespace kiln::ops {

double element_count(at::IntArrayRef sizes) {
  double count = 1;
  for (const int64_t size : sizes) count *= static_cast<double>(size);
  return count;
}

double extent(at::IntArrayRef sizes) {
  double items = 1;
  for (const int64_t size : sizes) items *= static_cast<double>(std::max<int64_t>(size, 1));
  return items;
}

void check_operand_fits(const Tensor& operand, std::string_view name) {
  if (!operand.is_cpu() || operand.is_sparse()) return;
  check_fits_in_memory(extent(operand.sizes()) * static_cast<double>(operand.element_size()), name);
}

void check_result_fits(double items, const Tensor& like) {
  if (!like.is_cpu()) return;  // a device's allocator refuses for itself
  check_fits_in_memory(items * static_cast<double>(like.element_size()), "the result");
}

void check_broadcast_fits(const Stack& stack) {
  at::DimVector sizes;
  const Tensor* dense = nullptr;
  for (const c10::IValue& argument : stack) {
    if (!argument.isTensor()) continue;
    const Tensor& operand = argument.toTensor();
    if (operand.sizes() != at::IntArrayRef(sizes)) {
      sizes = sizes.empty() ? at::DimVector(operand.sizes())
                            : at::infer_size_dimvector(sizes, operand.sizes());
    }
    if (operand.dim() > 0 && !operand.is_sparse()) dense = &operand;
  }
  if (dense) check_result_fits(extent(sizes), *dense);
}

void check_product_fits(const Tensor& x, const Tensor& y) {
  if (x.dim() < 2 || y.dim() < 2 || (x.is_sparse() && y.is_sparse())) return;
  const auto batch = [](const Tensor& matrices) {
    return extent(matrices.sizes().slice(0, matrices.dim() - 2));
  };
  check_result_fits(std::max(batch(x), batch(y)) * extent({x.size(-2), y.size(-1)}), x);
}

void check_index_range(const Tensor& indices, int64_t least, int64_t end, std::string_view name,
                       std::optional<int64_t> ignored) {
  if (indices.numel() == 0) return;
  const tensor::Untraced unseen;
  const auto [low, high] = at::aminmax(indices);
  for (const int64_t index : {low.item<int64_t>(), high.item<int64_t>()}) {
    if (index >= least && index < end) continue;
    if (index != ignored) fail(name, " must be from ", least, " to ", end - 1, ", got ", index);
    return check_index_range(indices.masked_select(indices != index), least, end, name);
  }
}

Tensor indices_in_range(const Tensor& indices, int64_t least, int64_t end, std::string_view name,
                        std::optional<int64_t> ignored) {
  if (const auto* later = tensor::DeferredChecks::of(indices); later && least < end) {
    const Tensor within = (indices >= least) & (indices < end);
    return later->require(indices, ignored ? within | (indices == *ignored) : within, end - 1);
  }
  check_index_range(indices, least, end, name, ignored);
  return indices;
}

}  // namespace kiln::ops
