// A fitted model's encoding in a checkpoint.
#pragma once

#include "encoding/encoding.h"
#include "io/checkpoint/tensor_records.h"

namespace kiln::io {

Json record_encoding(const data::Encoding& encoding, TensorRecorder& tensors);
data::Encoding load_encoding(const Json& record, TensorLoader& tensors);

}  // namespace kiln::io
