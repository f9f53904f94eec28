// The derivatives of the encoded features with respect to their columns.
#pragma once

#include "encoding/encoding.h"
#include "tensor/aten.h"

namespace kiln::data {

// Rows x the field's numbers, as doubles: each encoded number's derivative with respect to the
// row's own value. NaN where that value is null, and 0 where the encoding is flat or discontinuous.
Tensor encoding_slopes(const Encoding& encoding, const Field& field, const Table& table);

}  // namespace kiln::data
