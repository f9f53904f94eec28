// Finds what a plan is to take and give.
#pragma once

#include "compile/settings.h"
#include "nn/module.h"
#include "plan/compiled.h"

namespace kiln::compile {

using plan::Interface;
using plan::Port;

// The outputs are named, and are yet to be given their sizes. `encoding` may be null.
Interface interface_of(nn::Module& module, const data::Encoding* encoding,
                       const Settings& settings);

// Arbitrary inputs, from a generator of their own. Indices are 1 in the first row, and 0 in others.
Tensors sample_inputs(const std::vector<Port>& ports, int64_t rows, int64_t window,
                      uint64_t seed = 0);

// One made-up input for a network. None if there is no encoding or size, and it does not tell its
// own.
Tensors example_inputs(nn::Module& module, const data::Encoding* encoding,
                       std::optional<std::vector<int64_t>> size);

}  // namespace kiln::compile
