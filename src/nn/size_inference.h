// Size inference, as in PyTorch's lazy modules. A size given as 0N is inferred later, usually from
// the first input that reaches the module. Until then the module's tensors are empty. They keep
// their identity, dtype, device and requires_grad when they are sized, so an optimizer can hold
// them from the start.
//
// Inference changes a module, so Module::writes_when_evaluated is true while a size is unknown.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

bool has_unknown_sizes(Module& root);

// Runs `action`. If it fails, any sizes that it inferred in this tree become unknown again. nn::run
// and the functions below that take a root already roll back in this way.
void size_atomically(Module& root, c10::function_ref<void()> action);

// Sizes and initialises the embeddings whose number of rows is 0N, which no batch can reveal.
void size_embeddings(Module& root, int64_t rows);

// The next two are for loading. They draw no random numbers: parameters are zero until filled.

// Sizes each module whose first tensor is among `weights`, by its dotted name. Only shapes are
// read, so meta tensors will do. A module whose sizes the weights do not reveal is left unchanged.
void size_from_weights(Module& root, const NamedTensors& weights);
// Copies one module's unknown sizes from `known`, which are options for the same kind of module.
// The other options are not compared.
void size_from_options(Module& module, const args::Options& known);

// Only Module calls these two.
void empty_unsized_tensors(Module& module);
void size_from_inputs(Module& module, const Tensors& inputs);

}  // namespace kiln::nn
