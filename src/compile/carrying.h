// Turns the graph of a long history into that of one tick, in which recurrent layers carry their
// state, and causal convolutions reach into all the history.
//
// A node is kept to its newest step if it does the same for each step in time: its operands for one
// step are those for the next, a step older. A Remember node keeps as many of its results as later
// nodes look back.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

// Each input has `steps` rows, the oldest first. No other node may look back further than `window`,
// or it is an error, and an output that has a value for each step keeps only those of the window.
// `steps` must be so many more that what reads them all cannot pass for what reads the latest few.
void carry(graph::Graph& graph, int64_t steps, int64_t window);

}  // namespace kiln::compile
