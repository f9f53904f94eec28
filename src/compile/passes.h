// Rewrites of a graph. Each leaves what the graph computes as it was, but for rounding.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

using graph::Graph;

// Drops the nodes that no output depends on, other than the inputs.
void drop_unused(Graph& graph);

// Has each node compute only the rows that the outputs depend on, such as the last query of an
// attention layer.
void keep_needed_rows(Graph& graph);

// Has a product with weights take in what follows it, if nothing else reads it: a scale and a shift
// for each output, then the addition of another value, then an activation.
void fold_into_linear(Graph& graph);
// The same up to any addition of another value, which might not stream where the product does.
void fold_scales_into_linear(Graph& graph);

// Reorders the weights of a product whose rows lie in memory in another order, as they do when a
// convolution's result is flattened.
void follow_memory_order(Graph& graph);

// Makes one node of elementwise nodes that only feed each other.
void merge_elementwise(Graph& graph);

// Finds by trial which External nodes can take many inputs in one call.
void find_batch_takers(Graph& graph);

// If the first input's rows of `width` are used only after a constant row is subtracted, removes
// the subtraction and gives that row. The caller can then subtract it before rounding to floats.
std::vector<double> take_input_centres(Graph& graph, int64_t width);

// Gives each address of every operand and output to `change`.
void change_addresses(Graph& graph, c10::function_ref<graph::Address(graph::Address)> change);

}  // namespace kiln::compile
