// ONNX does not say which of its tensors were learnt, so that is inferred from how each is used.
#pragma once

#include "nn/imported/program.h"

namespace kiln::io {

// An initializer, or the value of a Constant node.
struct OnnxStored {
  std::string name;
  Tensor tensor;
  int64_t value;
  bool is_initializer;
};

// Adds each stored tensor that the nodes use to `network`, as a parameter, a buffer or a constant.
void add_onnx_tensors(nn::imported::Network& network, const std::vector<OnnxStored>& stored,
                      int64_t values);

}  // namespace kiln::io
