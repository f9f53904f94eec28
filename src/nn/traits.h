// What the rest of Kiln needs to know about a kind of module, other than how to run it. A kind
// declares its traits, so that no code has to guess them from its name.
#pragma once

#include <cstdint>

namespace kiln::nn {

enum class Trait : uint8_t {
  sequence,  // runs its children one after another, and can be a branch of another container
  list,      // holds children by position, and does not run them
  // `inputmodule` and `outputmodule` look inside it, as ktorch's do.
  transparent,
  calls_q,  // its forward pass is a q function
  // Its parameters and buffers are those that the user gave it, and not made by its options.
  holds_given_tensors,
  runs_a_program,  // it interprets an imported network, whose operators have names of their own

  dense,        // its first parameter is a matrix of outputs x input features
  elementwise,  // each output depends on the input at the same position alone
  batch_norm,   // in training, it normalises by the statistics of the batch
  recurrent,    // it gives its outputs and then its final state
  has_cell_state,
  mixes_steps,       // each step of its output depends on other steps of its input
  takes_indices,     // its input is integers that it looks up
  reads_only_shape,  // the values of its input make no difference
  distance,          // it is both a module and a loss
};

}  // namespace kiln::nn
