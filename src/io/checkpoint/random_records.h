// The state of a CPU generator in a checkpoint. It is text, so that a module's file has no tensors
// but the module's.
#pragma once

#include "tensor/aten.h"

namespace kiln::io {

std::string record_random_state(const Tensor& state);
// A new generator.
at::Generator load_generator(std::string_view record);

}  // namespace kiln::io
