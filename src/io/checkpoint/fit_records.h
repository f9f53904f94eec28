// Saves and loads what `fit` adds to a model: its column encoding and its progress.
#pragma once

#include "io/checkpoint/tensor_records.h"
#include "train/model.h"

namespace kiln::io {

// Null for a model that has not been fitted.
Json record_fit(const train::Model& model, TensorRecorder& tensors);
void load_fit_record(const Json& record, TensorLoader& tensors, train::Model& model);

}  // namespace kiln::io
