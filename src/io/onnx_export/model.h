// A fitted model as an ONNX file: its encoding, its network and its decoding.
#pragma once

#include "encoding/encoding.h"
#include "graph/graph.h"
#include "os/files.h"

namespace kiln::io {

// `network` takes the encoded inputs. The file is replaced atomically.
void export_onnx(const Path& path, const data::Encoding& encoding, const graph::Graph& network);

}  // namespace kiln::io
