// From a module to a graph that is known to agree with it. These need evaluation mode, and the
// module is a snapshot. `callbacks` says whether to trace those too.
#pragma once

#include "compile/interface.h"
#include "graph/tracing/tracer.h"

namespace kiln::compile {

// A private copy, in floats on the CPU.
nn::ModulePointer snapshot_of(nn::Module& module);

// Runs the module, so that its own errors are the ones that the user sees, and sizes the outputs.
void try_module(nn::Module& module, const data::Encoding* encoding, Interface& interface);

// For a window of any length. Throws graph::Unsupported if it cannot be traced.
graph::Trace traced(nn::Module& module, const Interface& interface, int64_t window, bool callbacks);

// For the interface's own window, if it has one. What cannot be traced is left to libtorch whole.
graph::Graph graph_of_window(const nn::ModulePointer& module, const Interface& interface,
                             bool callbacks);

// For carried state: a graph of many steps, and their number.
std::pair<graph::Graph, int64_t> graph_of_history(nn::Module& module, const Interface& interface,
                                                  bool callbacks);

// The whole network as one call of libtorch for each output, on the CPU or on a device.
graph::Graph whole_in_aten(const nn::ModulePointer& module, const Interface& interface,
                           std::optional<at::Device> device);

}  // namespace kiln::compile
