// Symmetric quantization: a number is a small integer times a scale.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

struct Quantized {
  Tensor values;
  // A scalar, or a vector with an item for each index of one dimension. Doubles for doubles, else
  // floats.
  Tensor scale;
};

// Rounds to nearest, ties to even. kChar is within -127..127, and kShort within -32766..32766,
// since q reads 32767 as infinity. Zeros get the scale 1. NaN and infinities are refused.
Quantized quantized(const Tensor& tensor, at::ScalarType type, std::optional<int64_t> dim);

// Has the dtype of the scale.
Tensor dequantized(const Quantized& source, std::optional<int64_t> dim);

}  // namespace kiln::tensor
