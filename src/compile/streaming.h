// Turns the graph of a window of rows into that of one tick, which reuses what earlier ticks
// computed.
//
// A node streams if it does the same for each step in time: its operands for one step are those for
// the next, a step older. It then computes only the newest step, and a Remember node keeps as many
// of its results as later nodes look back.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

struct Streaming {
  // The steps of each input of the graph, which are its outermost dimension.
  int64_t steps;
  // Set if recurrent layers carry their state, and causal convolutions reach into all the history.
  // Nothing else may then look back further than this, or it is an error. `steps` must be so many
  // more than this that what reads them all cannot pass for what reads the latest few.
  std::optional<int64_t> carries_with_window;
};

// With carried state, an output that has a value for each step keeps only those of the window.
// Says for each output whether all its values are from nodes that stream.
std::vector<bool> stream(graph::Graph& graph, Streaming streaming);

}  // namespace kiln::compile
