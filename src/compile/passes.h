// Optimisation passes. Each preserves what the graph computes, up to rounding.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

using graph::Graph;

// Dead code elimination: drops the nodes that no output depends on, other than the inputs.
void drop_unused(Graph& graph);

// Has each node compute only the rows that the outputs depend on, such as the last query of an
// attention layer.
void keep_needed_rows(Graph& graph);

// Fuses into a Linear node the operations that follow it, if nothing else reads its result: a scale
// and a shift for each output, then the addition of another value, then an activation.
void fold_into_linear(Graph& graph);
// As fold_into_linear, but stops before the addition of another value, which might keep the Linear
// node from streaming.
void fold_scales_into_linear(Graph& graph);

// Permutes the weights of a Linear node so that it reads its inputs in memory order. They are in
// another order when, for example, a convolution's result is flattened.
void follow_memory_order(Graph& graph);

// Fuses chains of elementwise nodes whose intermediate results nothing else reads.
void merge_elementwise(Graph& graph);

// Sets External::takes_batches, by trying each External node on a batch.
void mark_batchable_externals(Graph& graph);

// If the first input's rows of `width` are used only after a constant row (the centre) is
// subtracted, removes the subtraction and returns that row. The caller can then subtract it in
// double precision, before rounding to floats.
std::vector<double> take_input_centres(Graph& graph, int64_t width);

// Replaces each address in every operand and output with the result of `change`.
void change_addresses(Graph& graph, c10::function_ref<graph::Address(graph::Address)> change);

}  // namespace kiln::compile
