// From a graph to a program: a step for each node, and one more wherever an operand must be
// gathered.
#pragma once

#include "graph/graph.h"
#include "runtime/executable.h"

namespace kiln::compile {

struct Lowered {
  runtime::Program program;
  std::vector<runtime::External> externals;
  bool runs_alone = false;  // whether a step calls q, or changes its module
};

Lowered lower(const graph::Graph& graph, runtime::Precisions precisions);

}  // namespace kiln::compile
