// How a kind of module declares the sizes that may be given as 0N. size_inference.h infers them.
#pragma once

#include "args/inferable.h"

namespace kiln::nn {

using args::inferable;
using args::unknown_size;

// A size among a module's options, and the dimensions from which it can be inferred.
struct InferredSize {
  int64_t* size;
  // A dimension of the input, from the end if negative. Empty if no input reveals the size.
  std::optional<int64_t> input_dim;
  // A dimension of the module's first tensor, whose length is the size divided by `groups`.
  int64_t weight_dim = 0;
  int64_t groups = 1;
  size_t input = 0;
};

using InferredSizes = std::vector<InferredSize>;

}  // namespace kiln::nn
