// oneDNN's kernels for channels-last tensors mishandle some convolutions of few channels.
#pragma once

#include "tensor/aten.h"

namespace kiln::ops {

// For such a convolution, plain or transposed, gives the input and the weight the standard strides,
// so that neither it nor its gradient reaches those kernels.
void avoid_faulty_convolution(Tensor& input, Tensor& weight, at::IntArrayRef stride,
                              int64_t groups);

}  // namespace kiln::ops
