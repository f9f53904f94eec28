// A graph's nodes as ONNX's operators.
#pragma once

#include "graph/graph.h"
#include "io/onnx_export/writer.h"

namespace kiln::io {

// Each input, and the result, is batch x all its values: reals, or longs for indices.
// Fails, naming them all, if any nodes are left to libtorch.
OnnxWriter::Name write_network(OnnxWriter& onnx, const graph::Graph& graph,
                               const std::vector<OnnxWriter::Name>& inputs);

}  // namespace kiln::io
