// The inputs that a model compiled by AOTInductor expects. Its code reads out of bounds if given
// any others.
//
// AOTI_RUNTIME_CHECK_INPUTS does not make the code safe: those checks miss a wrong count or rank,
// and refuse a batch of one. The metadata and the call spec give no shapes. But a package holds the
// C++ source of those checks, so Kiln parses the inputs from that source, and refuses the package
// if it cannot.
#pragma once

#include "tensor/aten.h"

namespace kiln::io {

struct ExportedInput {
  struct Dimension {
    int64_t least = 1;
    int64_t most = std::numeric_limits<int64_t>::max();
    std::string symbol;  // dimensions with the same one must agree; a fixed size has none
    std::optional<int64_t> stride;
  };

  at::ScalarType type = at::kFloat;
  std::vector<Dimension> dimensions;
};

std::vector<ExportedInput> read_exported_inputs(std::string_view source);

// Copies of the inputs, as the code needs them, or an error.
Tensors conform_exported_inputs(const std::vector<ExportedInput>& expected, const Tensors& inputs,
                                at::Device device);

}  // namespace kiln::io
