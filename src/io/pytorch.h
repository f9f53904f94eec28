// The tensors of a file that torch.save wrote. Nothing in the file is ever run.
#pragma once

#include <istream>

#include "io/files.h"
#include "tensor/named_tensors.h"

namespace kiln::io {

// "torch.float32", or the class of its storage.
std::optional<at::ScalarType> pytorch_dtype_named(std::string_view name);

// The 8-bit floats and the wider unsigned integers, in a dtype that q knows.
Tensor widened_for_q(const Tensor& tensor);

// Whether a file starts as one of PyTorch's does. A Git LFS pointer is an error.
bool is_pytorch_file(const Path& path);

// Nested dictionaries and lists give dotted names, and what is not a tensor is passed over.
// The tensors are on the CPU, and share storage as they did when they were saved.
NamedTensors read_pytorch(const Path& path);
NamedTensors read_pytorch(std::istream& stream);

}  // namespace kiln::io
