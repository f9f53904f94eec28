// From a module to a program that can be run: trace, rewrite, stream, lower, bind.
#pragma once

#include "compile/interface.h"
#include "graph/graph.h"
#include "runtime/executable.h"

namespace kiln::compile {

struct Compiled {
  Interface interface;
  runtime::Executable executable;
  // If there are any, the encoder is to subtract these from a row's floats before it rounds them.
  std::vector<double> centres;
  // Whether a step calls q, or changes its module as it runs.
  bool runs_alone = false;
};

// `encoding` may be null. Later changes to the module do not reach the program.
Compiled compile(nn::Module& module, const data::Encoding* encoding, const Settings& settings);

// A fitted model's network for one row or one whole window, with its callbacks traced.
graph::Graph exportable_graph(nn::Module& module, const data::Encoding& encoding);

}  // namespace kiln::compile
