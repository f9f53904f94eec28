// Name inference for named tensors: the names of a result's dimensions, from those of the
// operator's inputs. The rules are those that PyTorch had before it dropped named tensors.
#pragma once

#include "ops/schema.h"
#include "tensor/annotations.h"

namespace kiln::ops {

struct Operation {
  // As in ATen, with no overload and no final underscore.
  std::string_view name;
  bool is_pointwise = false;
  // The dimensions that it was given, in the order of its arguments.
  Longs dims;
  bool keepdim = false;
};

// Fails if the operands' names disagree, so it comes before the operator runs. Empty if no operand
// has names, or the operator drops them. tensor::with_names gives them to the result.
tensor::Names result_names(const Operation& operation, std::span<const Tensor> operands);

// result_names for an operator's arguments. `names` has the name of each.
tensor::Names result_names(std::string_view operation, bool is_pointwise, const Stack& stack,
                           c10::function_ref<std::string_view(size_t)> names);

}  // namespace kiln::ops
