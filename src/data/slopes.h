// The derivatives of the encoded features with respect to their columns.
#pragma once

#include "encoding/encoding.h"
#include "tensor/aten.h"

namespace kiln::data {

// Row x the field's numbers, as doubles: the change in each for a unit of the row's own value. It
// is NaN where that value is null, and 0 where the encoding is flat or jumps.
Tensor encoding_slopes(const Encoding& encoding, const Field& field, const Table& table);

}  // namespace kiln::data
