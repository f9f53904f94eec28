// Parts the work of a node in a window's graph, so that the part which does not depend on the new
// row can be prepared. What the graph computes stays as it was, but for rounding.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

struct Splitting {
  int64_t steps;  // the rows of each input
  // Whether a linear layer may sum its older inputs' share apart from the newest's.
  bool parts_weights = true;
  // Whether a recurrent layer's older steps may be staggered. See runtime::RecurrentStep.
  bool staggers = true;
};

void split_by_age(graph::Graph& graph, Splitting splitting);

}  // namespace kiln::compile
