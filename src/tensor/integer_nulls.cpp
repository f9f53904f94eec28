#include "tensor/integer_nulls.h"

#include "tensor/deferred_checks.h"
#include "tensor/dtype.h"
#include "tensor/tracing.h"

namespace kiln::tensor {
namespace {

template <class Item>
bool holds_extreme_item(const Tensor& values) {
  constexpr Item infinity = std::numeric_limits<Item>::max();
  const auto is_extreme = [](Item item) { return item == infinity || item <= -infinity; };
  // A plain loop spares a small call the microseconds that a reduction takes to set up.
  if (values.is_cpu() && values.is_contiguous() && !values.is_neg()) {
    return std::ranges::any_of(std::span(values.const_data_ptr<Item>(), values.numel()),
                               is_extreme);
  }
  const Untraced unseen;  // a plan refuses a null index as it is read
  const auto [lowest, highest] = at::aminmax(values);
  return is_extreme(lowest.item<Item>()) || is_extreme(highest.item<Item>());
}

bool holds_null_or_infinity(const Tensor& integers) {
  if (integers.is_sparse()) return holds_null_or_infinity(integers._values());
  // A CUDA graph cannot read a value back.
  if (integers.numel() == 0 || DeferredChecks::of(integers)) return false;
  if (integers.scalar_type() == at::kShort) return holds_extreme_item<int16_t>(integers);
  if (integers.scalar_type() == at::kInt) return holds_extreme_item<int32_t>(integers);
  return holds_extreme_item<int64_t>(integers);
}

}  // namespace

bool has_integer_type_with_nulls(const Tensor& values) {
  if (!values.defined()) return false;
  const at::ScalarType type = values.scalar_type();
  return type == at::kShort || type == at::kInt || type == at::kLong;
}

std::optional<at::ScalarType> floating_type_of(at::TensorList results) {
  const auto is_floating = [](const Tensor& result) {
    return result.defined() && (result.is_floating_point() || result.is_complex());
  };
  if (results.empty() || !std::ranges::all_of(results, is_floating)) return std::nullopt;
  return c10::toRealValueType(results.front().scalar_type());
}

bool promote_if_null(Tensor& values, at::ScalarType type) {
  if (!has_integer_type_with_nulls(values) || !holds_null_or_infinity(values)) return false;
  values = cast(values, type);
  return true;
}

bool promote_if_null(Tensors& inputs, at::TensorList results) {
  const auto type = floating_type_of(results);
  if (!type) return false;
  bool changed = false;
  for (Tensor& input : inputs) changed |= promote_if_null(input, *type);
  return changed;
}

}  // namespace kiln::tensor
