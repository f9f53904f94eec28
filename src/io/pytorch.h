// The tensors of a file that torch.save wrote. Nothing in the file is ever run.
#pragma once

#include <istream>

#include "io/pickled_tensors.h"
#include "os/files.h"

namespace kiln::io {

// Casts 8-bit floats, and unsigned integers wider than a byte, to a dtype that q has.
Tensor widened_for_q(const Tensor& tensor);

// Whether a file's first 64 bytes are those of one of PyTorch's files.
bool starts_as_pytorch(std::string_view start);

// Reads the zip format, or the one before PyTorch 1.6.
PickledTensors read_pytorch(const Path& path);
PickledTensors read_pytorch(std::istream& stream);

}  // namespace kiln::io
