#include "ops/guards.h"

#include <ATen/ScalarOps.h>

#include "base/error.h"
#include "k/capi.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

bool holds(at::ScalarType type, int64_t value) {
  switch (type) {
    case at::kByte:
      return std::in_range<uint8_t>(value);
    case at::kChar:
      return std::in_range<int8_t>(value);
    case at::kShort:
      return std::in_range<int16_t>(value);
    case at::kInt:
      return std::in_range<int32_t>(value);
    default:
      return true;
  }
}

// ATen would cut a long atom down to its partner's width, making 0N a zero beside ints.
// A null or an infinity becomes the partner's own, and a number beyond its range widens the result.
void fit_atom(c10::IValue& operand, const Tensor& partner, bool bytes_wrap) {
  const Tensor& atom = operand.toTensor();
  if (!atom.unsafeGetTensorImpl()->is_wrapped_number() || atom.scalar_type() != at::kLong) return;
  const int64_t value = *atom.const_data_ptr<int64_t>();
  const at::ScalarType type = partner.scalar_type();
  const bool has_nulls = type == at::kShort || type == at::kInt || partner.is_floating_point();
  if (has_nulls &&
      (value == kdb::null_long || std::abs(value) == std::numeric_limits<int64_t>::max())) {
    const Tensor own = tensor::cast(at::scalar_tensor(value, at::kLong), type);
    operand = at::native::wrapped_scalar_tensor(own.item());
  } else if (!holds(type, value) && (has_nulls || !bytes_wrap)) {
    operand =
        at::full(Longs(partner.dim(), 1), value, at::dtype(at::kLong).device(partner.device()));
  }
}

void fit_atoms(Stack& stack, bool bytes_wrap) {
  fit_atom(stack[0], stack[1].toTensor(), bytes_wrap);
  fit_atom(stack[1], stack[0].toTensor(), bytes_wrap);
}

}  // namespace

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

void check_broadcast_fits(Stack& stack) {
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

void check_finite(const Tensor& tensor, std::string_view name) {
  if (!at::isfinite(tensor).all().item<bool>()) fail(name, " must not hold nulls or infinities");
}

void promote_operands(Stack& stack) {
  const at::ScalarType type = at::result_type(stack[0].toTensor(), stack[1].toTensor());
  for (const size_t i : {0, 1}) stack[i] = tensor::cast(stack[i].toTensor(), type);
}

void prepare_elementwise(Stack& stack) {
  if (stack.size() < 2 || !stack[0].isTensor() || !stack[1].isTensor()) return;
  const Tensor& x = stack[0].toTensor();
  const Tensor& y = stack[1].toTensor();
  // ATen would divide by the size.
  if (x.is_sparse() && y.is_sparse() && x.sizes() != y.sizes() && !(x.numel() && y.numel())) {
    fail("an empty sparse tensor cannot be broadcast with another sparse one");
  }
  fit_atoms(stack, true);
  check_broadcast_fits(stack);
}

void prepare_comparison(Stack& stack) { fit_atoms(stack, false); }

}  // namespace kiln::ops
