// Works around faults in oneDNN, libtorch's library for convolutions on the CPU: with few channels
// in the channels-last memory format, its kernels can give wrong results or overrun a buffer.
#pragma once

#include "tensor/aten.h"

namespace kiln::ops {

// For such a convolution, plain or transposed, gives the input and the weight the standard strides,
// so that neither it nor its gradient reaches those kernels.
void avoid_faulty_convolution(Tensor& input, Tensor& weight, at::IntArrayRef stride,
                              int64_t groups);

}  // namespace kiln::ops
