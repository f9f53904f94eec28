// Element types: their names in q, the q types they map to, and changes of type.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

struct Dtype {
  const char* name;
  at::ScalarType type;
  int q_type;  // of the values that q reads back
  char q_letter;
};

std::span<const Dtype> dtypes();
const Dtype& dtype_of(at::ScalarType type);
std::optional<at::ScalarType> dtype_named(std::string_view name);
// The dtype that stores a q type with no conversion, if there is one.
std::optional<at::ScalarType> dtype_for(int q_type);

// Tensor::to, except that q's nulls and infinities carry over wherever the new type has them,
// and a number too large for a short, an int or a long becomes its infinity.
Tensor cast(const Tensor& source, at::ScalarType type);

// "2 x 3", or "a scalar"
std::string shape_text(at::IntArrayRef sizes);

}  // namespace kiln::tensor
