// Moving batches to the device that trains on them.
#pragma once

#include "data/dataset.h"

namespace kiln::train {

// Dense tensors go to a GPU through pinned memory, on a separate stream. The host does not wait, so
// the copy overlaps the work still queued for the previous batch. Other tensors are left unchanged.
data::Batch uploaded(data::Batch batch, at::Device device);

}  // namespace kiln::train
