// Tells the files that hold weights or networks apart by their content, whatever they are named.
#pragma once

#include "os/files.h"

namespace kiln::io {

enum class FileFormat { safetensors, pytorch, shard_index, onnx, torch_export };

// safetensors has no magic number, so it is the answer for any file that is none of the others. A
// file that is recognisably something else, such as a Git LFS pointer, is an error that says so.
FileFormat file_format(const Path& path);

}  // namespace kiln::io
