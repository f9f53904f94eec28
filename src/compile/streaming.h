// Turns the graph of a window of rows into that of one tick, which reuses what earlier ticks
// computed.
//
// Each series of values (see numbering.h) is computed once a tick, at the youngest age at which
// anything reads it, and Remember nodes keep it for the readers that look further back. If that age
// is not 0, the series does not need the new row, and is computed in the prepare phase.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

// Each input has `steps` rows, the oldest first.
void stream(graph::Graph& graph, int64_t steps);

}  // namespace kiln::compile
