// To ATen an integer null or infinity is just an extreme number, and stays one when it is promoted.
// Where integers meet floating-point arithmetic, Kiln gives them q's meaning instead.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

// Whether the tensor is of shorts, ints or longs: the integers that have a null and infinities.
bool has_integer_type_with_nulls(const Tensor& values);

// The real type in which the results were computed. Empty unless all are floating-point or complex.
std::optional<at::ScalarType> floating_type_of(at::TensorList results);

// Casts integers to a floating-point type if they hold a null or an infinity, and says whether it
// did. Any other tensor is left alone, so indices stay indices.
bool promote_if_null(Tensor& values, at::ScalarType type);

// The same for each input, casting to the results' floating-point type, if they have one.
bool promote_if_null(Tensors& inputs, at::TensorList results);

}  // namespace kiln::tensor
