// The inputs and outputs that an imported module's file declares.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

struct Port {
  std::string name;
  at::ScalarType type;
  std::vector<int64_t> sizes;  // with the batch first; -1 where the file leaves a size open
};

struct Ports {
  std::vector<Port> inputs, outputs;
};

// Empty unless the module was imported from ONNX or torch.export.
std::optional<Ports> ports_of(const Module& module);

}  // namespace kiln::nn
