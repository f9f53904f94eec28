// Moving batches to the device that trains on them.
#pragma once

#include "data/dataset.h"

namespace kiln::train {

// To a GPU, dense tensors go through pinned memory on a stream of their own. The host does not
// wait, so the copy overlaps the work still queued for the batch before. Others stay as they are.
data::Batch uploaded(data::Batch batch, at::Device device);

}  // namespace kiln::train
