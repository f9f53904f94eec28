#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// The kind "layernorm".
struct LayerNorm {
  std::vector<int64_t> shape{32, 10};
  double eps = 1e-5;
  bool affine = true;

  InferredSizes inferred_sizes();
  void build(Module& module) const;
  void initialize(Module& module) const;
  Tensor forward(Module& module, const Tensor& x) const;
};

}  // namespace kiln::nn
