// What the compiler hands to a plan, and a plan's file keeps.
#pragma once

#include <numeric>

#include "encoding/encoding.h"
#include "runtime/executable.h"

namespace kiln::plan {

// One input or output of a network.
struct Port {
  int64_t count() const {
    return std::reduce(size.begin(), size.end(), int64_t{1}, std::multiplies());
  }

  std::string name;           // if it has one, as in an imported file
  std::vector<int64_t> size;  // for one input, or for one tick of a stream
  bool is_index = false;
  bool has_zeros = false;  // whether many values are zero, as in one-hot codes
};

// The inputs and outputs of a plan.
struct Interface {
  std::vector<Port> inputs, outputs;
  // The time steps in an input that is fed a row at a time, or 0 if inputs come whole.
  int64_t window = 0;
};

struct Compiled {
  // Whether a row's score depends on the rows before it.
  bool has_state() const {
    return carries || interface.window > 1 || (encoding && encoding->roles.looks_back());
  }

  Interface interface;
  runtime::Executable executable;
  data::EncodingPointer encoding;  // null for a module that was not fitted to a table
  // If not empty, the encoder subtracts these from a row's features before rounding them to floats.
  std::vector<double> centres;
  bool gives_probabilities = false;
  // Whether recurrent state is carried from tick to tick, with no window (the option `carry`).
  bool carries = false;
  // Whether a step calls q or changes its module, so that only one thread may run the steps.
  bool runs_alone = false;
};

}  // namespace kiln::plan
