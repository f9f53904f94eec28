// The option `carry`: turns the graph of a long sequence into the graph of one tick, in which
// recurrent layers keep their state from tick to tick, and causal convolutions see all earlier
// rows.
//
// A node is cut down to its newest time step if it is time-invariant: its operands for one step are
// those for the next, shifted by a step. A Remember node then keeps as many of its past results as
// later nodes read.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

// Each input has `steps` rows, the oldest first. It is an error for a node that is not
// time-invariant to look back further than `window`. An output with a value for each step keeps
// only the last `window` steps. `steps` must be much larger than `window`, so that a node that
// reads every step cannot be mistaken for one that reads only the latest few.
void carry(graph::Graph& graph, int64_t steps, int64_t window);

}  // namespace kiln::compile
