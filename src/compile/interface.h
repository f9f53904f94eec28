// What a plan takes and gives.
#pragma once

#include "compile/settings.h"
#include "data/encoding.h"
#include "nn/module.h"

namespace kiln::compile {

struct Port {
  std::string name;           // if it has one, as in an imported file
  std::vector<int64_t> size;  // for one input, or for one tick of a stream
  bool is_index = false;
  bool has_zeros = false;  // many, as one-hot codes have
};

struct Interface {
  std::vector<Port> inputs, outputs;
  // The steps that an input has when it is fed a row at a time, or 0.
  int64_t window = 0;
};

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
