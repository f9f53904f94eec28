// What a graph means, in ATen. It is slow, and is there to check front ends and passes against.
#pragma once

#include "graph/graph.h"

namespace kiln::graph {

// The flat outputs for one input, as doubles. The graph must not be a stream's.
Tensors evaluate(const Graph& graph, const Tensors& inputs);

}  // namespace kiln::graph
