// torch.save's format before PyTorch 1.6: five pickles in a row, and then the storages. It has no
// checksums.
#pragma once

#include <istream>

#include "io/pickled_tensors.h"

namespace kiln::io {

bool starts_as_legacy_pytorch(std::string_view start);

PickledTensors read_legacy_pytorch(std::istream& stream);

}  // namespace kiln::io
