// A fitted model's encoding in a checkpoint.
#pragma once

#include "api/checkpoints/tensor_records.h"
#include "data/encoding.h"

namespace kiln::api {

Json record_encoding(const data::Encoding& encoding, TensorRecorder& tensors);
data::Encoding load_encoding(const Json& record, TensorLoader& tensors);

}  // namespace kiln::api
