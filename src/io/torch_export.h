// Reads the .pt2 files of torch.export.save. Nothing in a file is run, and nothing is unpickled.
#pragma once

#include <istream>

#include "nn/imported/program.h"

namespace kiln::io {

// Errors do not include the file's name.
nn::imported::Network read_torch_export(std::istream& stream);

}  // namespace kiln::io
