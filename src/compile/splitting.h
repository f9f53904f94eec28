// Splits a linear or recurrent node of a window's graph in two, so that the part that does not read
// the newest row can be computed before that row arrives. The result is the same up to rounding.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

struct Splitting {
  int64_t steps;  // the rows of each input
  // Whether a linear layer may be split into one product for older inputs and one for the newest.
  bool splits_linear = true;
  // Whether a recurrent layer's older steps may be pipelined across ticks: see `staggered` in
  // runtime::RecurrentStep.
  bool staggers = true;
};

void split_by_age(graph::Graph& graph, Splitting splitting);

}  // namespace kiln::compile
