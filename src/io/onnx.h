// Reads ONNX models. Nothing in a file is run.
#pragma once

#include "nn/imported/program.h"
#include "os/files.h"

namespace kiln::io {

// How deeply the branches of If nodes may nest.
inline constexpr size_t max_onnx_depth = 8;

// Whether a file's first 64 bytes are those of an ONNX model.
bool starts_as_onnx(std::string_view start);

// External data is read from the folder of `file`, and refused if `file` is empty. Errors do not
// include the file's name.
nn::imported::Network parse_onnx(std::string_view bytes, const Path& file = {});
nn::imported::Network read_onnx(const Path& file);

}  // namespace kiln::io
