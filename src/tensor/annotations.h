// What a tensor carries besides its values. A tensor without annotations pays nothing for them.
// They hold until the tensor is written or reshaped, even through a view. No operation of libtorch
// passes them on: code that makes a copy of a tensor calls `annotated_like`.
#pragma once

#include "tensor/layout.h"

namespace kiln::tensor {

// What the integers of a quantized tensor are multiplied by.
struct Scale {
  Tensor factors;
  // An index into the blocking's roles if there is one, else a dimension. Empty for one factor.
  std::optional<int64_t> dim;
};

struct Annotations {
  std::optional<Blocking> blocking;
  std::optional<Scale> scale;
};

// Replaces the tensor's annotations, and returns it. Fails unless they fit it. No other thread may
// be using the tensor.
Tensor annotated(Tensor tensor, Annotations annotations);

// Gives a copy, which no other thread may be using, whichever annotations and names still hold
// for it.
Tensor annotated_like(Tensor copy, const Tensor& original);

// Empty if the tensor has changed since it was annotated.
const Annotations& annotations_of(const Tensor& tensor);

// Empty unless it has.
const Annotations& outdated_annotations_of(const Tensor& tensor);

// One for each dimension, where "" is a wildcard. Unlike the annotations above, names outlast a
// change of values, though not one of sizes or strides.
using Names = std::vector<std::string>;

// Empty if no dimension has one.
const Names& names_of(const Tensor& tensor);

// Replaces the names of a tensor that no other thread is using, and returns it. They are its last
// dimensions'. If they are too many, as for a result that is one number, it has none.
Tensor with_names(Tensor tensor, const Names& names);

}  // namespace kiln::tensor
