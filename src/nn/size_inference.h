// A size given as 0N is settled later, usually by the first input that reaches the module. Until
// then the module's tensors are empty. They keep their identity, dtype, device and gradient flag
// when they are sized, so an optimizer can hold them from the start.
//
// Sizing changes a module, so an unsized tree `writes_when_evaluated`.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

bool has_unknown_sizes(Module& root);

// Runs `action`. If that fails, the modules of this tree that it sized are unsized again.
// `run` and the functions below that take a root already do this for themselves.
void size_atomically(Module& root, c10::function_ref<void()> action);

// Sizes and initialises the embeddings that have 0N rows, which no batch can tell.
void size_embeddings(Module& root, int64_t rows);

// For loaders. These draw no random numbers: parameters are zero until the caller fills them.

// Sizes each module whose first tensor is among `weights`, by its dotted name. Only shapes are
// read, so meta tensors will do. A module that they cannot size stays as it is.
void size_from_weights(Module& root, const NamedTensors& weights);
// Takes one module's unknown sizes from other options of its kind. The rest are not compared.
void size_from_options(Module& module, const args::Options& known);

// For Module itself.
void empty_unsized_tensors(Module& module);
void size_from_inputs(Module& module, const Tensors& inputs);

}  // namespace kiln::nn
