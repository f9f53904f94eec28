// What a kind declares so that a size may be given as 0N. nn/size_inference.h does the rest.
#pragma once

#include "args/inferable.h"

namespace kiln::nn {

using args::inferable;
using args::unknown_size;

// A size among a kind's options, and where its value shows.
struct InferredSize {
  int64_t* size;
  // A dimension of the input, from the end if negative. None if a batch cannot tell.
  std::optional<int64_t> input_dim;
  // A dimension of the module's first tensor, which holds one of `groups` equal parts of the size.
  int64_t weight_dim = 0;
  int64_t groups = 1;
  size_t input = 0;
};

using InferredSizes = std::vector<InferredSize>;

}  // namespace kiln::nn
