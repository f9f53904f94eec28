// A slow reference interpreter for graphs, in ATen, against which tracing and passes are checked.
#pragma once

#include "graph/graph.h"

namespace kiln::graph {

// The flat outputs for one input, as doubles. The graph must not have been through `stream` or
// `carry`.
Tensors evaluate(const Graph& graph, const Tensors& inputs);

}  // namespace kiln::graph
