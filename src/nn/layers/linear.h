#pragma once

#include "nn/kind.h"

namespace kiln::nn {

struct Linear {
  int64_t in = 784;
  int64_t out = 10;
  bool bias = true;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1, .weight_dim = 1}}; }
  void build(Module& module) const;
  void initialize(Module& module) const;
  Tensor forward(Module& module, const Tensor& x) const;
};

// Fails unless x is floating-point. Integers are a common slip in q, where 1 2 3 is a list of
// longs.
void check_floating(const Module& module, const Tensor& x);

}  // namespace kiln::nn
