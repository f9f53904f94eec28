// The kind "imported": a network from an ONNX file or from torch.export.
#pragma once

#include "nn/imported/program.h"
#include "nn/kind.h"

namespace kiln::nn {

void add_imported(Kinds& kinds);

// Fails if the network needs what Kiln lacks.
ModulePointer imported_module(imported::Network network);

}  // namespace kiln::nn
