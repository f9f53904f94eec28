// Works out a plan's inputs and outputs.
#pragma once

#include "compile/settings.h"
#include "nn/module.h"
#include "plan/compiled.h"

namespace kiln::compile {

using plan::Interface;
using plan::Port;

// The result's outputs have names but no sizes yet: try_module sets those. `encoding` may be null.
Interface interface_of(nn::Module& module, const data::Encoding* encoding,
                       const Settings& settings);

// Arbitrary inputs, from a generator of their own. Indices are 1 in the first row, and 0 in others.
Tensors sample_inputs(const std::vector<Port>& ports, int64_t rows, int64_t window,
                      uint64_t seed = 0);

// One dummy input for a network. Empty if neither the encoding, `size` nor the network itself gives
// the input's shape.
Tensors example_inputs(nn::Module& module, const data::Encoding* encoding,
                       std::optional<std::vector<int64_t>> size);

}  // namespace kiln::compile
