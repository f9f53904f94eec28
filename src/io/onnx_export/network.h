// A graph's nodes as ONNX's operators.
#pragma once

#include "graph/graph.h"
#include "io/onnx_export/writer.h"

namespace kiln::io {

// Each input, and the result, is flattened to batch x values: float32, or int64 for indices. Fails
// if the graph has External nodes, which only libtorch can run, and names them all.
OnnxWriter::Name write_network(OnnxWriter& onnx, const graph::Graph& graph,
                               const std::vector<OnnxWriter::Name>& inputs);

}  // namespace kiln::io
