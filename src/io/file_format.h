// Tells the files that hold weights apart by their content, whatever they are named.
#pragma once

#include "io/files.h"

namespace kiln::io {

enum class FileFormat { safetensors, pytorch, shard_index };

// safetensors has no mark of its own, so it is the answer for any file that is neither of the
// others. A Git LFS pointer is an error.
FileFormat file_format(const Path& path);

}  // namespace kiln::io
