// PyTorch's weight normalisation saves a weight as a magnitude and a direction, under the names
// weight_g and weight_v, or parametrizations.weight.original0 and original1.
#pragma once

#include "tensor/named_tensors.h"

namespace kiln::io {

// Replaces each magnitude and direction in `given` by the weight that they define, if `wanted` has
// that weight and `given` lacks it.
NamedTensors with_weight_norms_applied(const NamedTensors& given, const NamedTensors& wanted);

}  // namespace kiln::io
