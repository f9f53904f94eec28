// Traces a module into a graph, and checks the graph against the module. These functions need
// evaluation mode, and a module from snapshot_of. `callbacks` says whether to trace q callbacks
// too.
#pragma once

#include "compile/interface.h"
#include "graph/tracing/tracer.h"

namespace kiln::compile {

// A private copy, in floats on the CPU.
nn::ModulePointer snapshot_of(nn::Module& module);

// Runs the module, so that its own errors are the ones that the user sees, and sizes the outputs.
void try_module(nn::Module& module, const data::Encoding* encoding, Interface& interface);

// Traces the module on `window` rows, whatever the interface's own window. Throws
// graph::Unsupported if the module cannot be traced.
graph::Trace traced(nn::Module& module, const Interface& interface, int64_t window, bool callbacks);

// The graph for the interface's window, if any. An untraceable module is left to libtorch whole.
graph::Graph graph_of_window(const nn::ModulePointer& module, const Interface& interface,
                             bool callbacks);

// For the option `carry`: the graph of a long sequence, and that sequence's number of steps.
std::pair<graph::Graph, int64_t> graph_of_history(nn::Module& module, const Interface& interface,
                                                  bool callbacks);

// The whole network as one call of libtorch for each output, on the CPU or on a device.
graph::Graph whole_in_aten(const nn::ModulePointer& module, const Interface& interface,
                           std::optional<at::Device> device);

}  // namespace kiln::compile
