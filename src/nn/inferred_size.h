// What a kind declares so that a size may be given as 0N. nn/inference.h does the rest.
#pragma once

#include "args/signature.h"

namespace kiln::nn {

// How 0N is held in options, where no real size is zero.
inline constexpr int64_t unknown_size = 0;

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

// Lets a field of one or more longs, which must be at least 1, read and report 0N.
args::Field inferable(args::Field field);

}  // namespace kiln::nn
