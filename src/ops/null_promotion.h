// q's integer nulls and infinities (0N, 0W) are ordinary numbers to ATen. When an operator promotes
// integers to floating point, this makes them NaN and infinity (0n, 0w), as q would.
#pragma once

#include <c10/util/FunctionRef.h>

#include "ops/schema.h"

namespace kiln::ops {

// Calls `compute`, which may consume the stack. Only the result says whether an operator promotes
// its integers, so one that gives floats from an integer null is called again with that converted.
// `is_data` says which slots hold tensors or numbers to compute with, as against sizes or dtypes.
// With `in_place`, the first slot is the result, and `compute` is called just once.
Tensors compute_keeping_nulls(Stack& stack, bool in_place, c10::function_ref<bool(size_t)> is_data,
                              c10::function_ref<Tensors()> compute);

}  // namespace kiln::ops
