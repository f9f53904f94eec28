#include "ops/null_promotion.h"

#include "tensor/dtype.h"
#include "tensor/integer_nulls.h"

namespace kiln::ops {
namespace {

bool may_hold_integer_null(const c10::IValue& value) {
  constexpr int64_t infinity = std::numeric_limits<int64_t>::max();
  if (value.isTensor()) return tensor::has_integer_type_with_nulls(value.toTensor());
  if (value.isInt()) return value.toInt() == infinity || value.toInt() <= -infinity;
  return value.isTensorList() && std::ranges::any_of(value.toListRef(), may_hold_integer_null);
}

// Says whether the argument changed.
bool promote_argument(c10::IValue& value, at::ScalarType type) {
  if (!may_hold_integer_null(value)) return false;
  if (value.isInt()) {
    value = tensor::cast(at::scalar_tensor(value.toInt(), at::kLong), at::kDouble).item();
    return true;
  }
  if (value.isTensor()) return tensor::promote_if_null(value.toTensor(), type);
  Tensors members = value.toTensorVector();
  bool changed = false;
  for (Tensor& member : members) changed |= tensor::promote_if_null(member, type);
  value = std::move(members);
  return changed;
}

bool promote_arguments(Stack& stack, at::TensorList results,
                       c10::function_ref<bool(size_t)> is_data) {
  const auto type = tensor::floating_type_of(results);
  bool changed = false;
  for (size_t slot = 0; type && slot < stack.size(); ++slot) {
    if (is_data(slot)) changed |= promote_argument(stack[slot], *type);
  }
  return changed;
}

}  // namespace

Tensors compute_keeping_nulls(Stack& stack, bool in_place, c10::function_ref<bool(size_t)> is_data,
                              c10::function_ref<Tensors()> compute) {
  if (std::ranges::none_of(stack, may_hold_integer_null)) return compute();
  if (in_place) {
    promote_arguments(stack, Tensors{stack[0].toTensor()}, is_data);
    return compute();
  }
  Stack original = stack;
  Tensors results = compute();
  if (!promote_arguments(original, results, is_data)) return results;
  results.clear();
  stack = std::move(original);
  return compute();
}

}  // namespace kiln::ops
