// Metadata on a tensor: its blocked layout and its quantisation scale. A tensor without annotations
// pays nothing for them. They are valid until the tensor is written or reshaped, even through a
// view. No libtorch operation propagates them: code that copies a tensor calls `annotated_like`.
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

// Copies to `copy` whichever of the original's annotations and names are valid for it. No other
// thread may be using `copy`.
Tensor annotated_like(Tensor copy, const Tensor& original);

// Empty if the tensor has changed since it was annotated.
const Annotations& annotations_of(const Tensor& tensor);

// The annotations that a change has invalidated. Empty if the tensor has not changed.
const Annotations& outdated_annotations_of(const Tensor& tensor);

// A name for each dimension, where "" is a wildcard. Unlike the annotations above, names survive a
// change of values, though not a change of sizes or strides.
using Names = std::vector<std::string>;

// Empty if no dimension is named.
const Names& names_of(const Tensor& tensor);

// Replaces the names of a tensor that no other thread is using, and returns it. The names align
// with the last dimensions. If they outnumber the dimensions, as for a scalar, it gets none.
Tensor with_names(Tensor tensor, const Names& names);

}  // namespace kiln::tensor
