// From a module to a program that can be run: trace, rewrite, stream, lower, bind.
#pragma once

#include "compile/interface.h"
#include "graph/graph.h"

namespace kiln::compile {

// The encoding may be null. Later changes to the module do not reach the program.
plan::Compiled compile(nn::Module& module, const data::EncodingPointer& shared_encoding,
                       const Settings& settings);

// A fitted model's network for one row or one whole window, with its callbacks traced.
graph::Graph exportable_graph(nn::Module& module, const data::Encoding& encoding);

}  // namespace kiln::compile
