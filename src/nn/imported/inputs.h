// Adapts a caller's tensors to the inputs that an imported program declares.
#pragma once

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

// Checks and converts the inputs, and gives them to `run`. A program that was exported with a batch
// of one may have that size anywhere in its constants, so it is run on each row in turn.
Tensors run_on_inputs(const Program& program, const RunSettings& settings, Tensors inputs,
                      c10::function_ref<Tensors(const Tensors&)> run);

}  // namespace kiln::nn::imported
