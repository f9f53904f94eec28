// The state of a CPU generator in a checkpoint. It is stored as text, so that a module's file holds
// only the module's own tensors.
#pragma once

#include "tensor/aten.h"

namespace kiln::io {

std::string record_random_state(const Tensor& state);
// A new generator with the recorded state.
at::Generator load_generator(std::string_view record);

}  // namespace kiln::io
