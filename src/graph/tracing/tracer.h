// The compiler's only front end. Whatever a network is made of (modules, q functions, an imported
// file), it runs as ATen operators, which the tracer records while the network runs on one input.
#pragma once

#include "graph/builder.h"
#include "nn/module.h"

namespace kiln::graph {

struct Trace {
  Graph graph;
  std::vector<Sizes> output_sizes;
  // The padding, summed over the network's pads and over one side of each convolution.
  int64_t padding = 0;
};

// `inputs` have a batch of one, and the graph has the module's first `outputs` results. An operator
// with no rule, and a module that reads a tensor's values (as `item` does), each become an External
// node. So does a callback, unless `traces_callbacks`: then a callback that reads values is an
// Error. Throws Unsupported if the network as a whole cannot be recorded.
Trace trace(nn::Module& root, const Tensors& inputs, size_t outputs, bool traces_callbacks);

}  // namespace kiln::graph
