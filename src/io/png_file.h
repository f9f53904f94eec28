// Writing an image as a PNG file.
#pragma once

#include "os/files.h"
#include "tensor/aten.h"

namespace kiln::io {

// The image is channels x height x width, with values from 0 to 255. Missing folders are made.
void write_png(const Path& path, const Tensor& image);

}  // namespace kiln::io
