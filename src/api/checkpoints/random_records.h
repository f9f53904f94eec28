// The state of a CPU generator in a checkpoint. It is text, so that a module's file has no tensors
// but the module's.
#pragma once

#include "tensor/aten.h"

namespace kiln::api {

at::Generator global_cpu_generator();

std::string record_generator(at::Generator generator);
// A new generator.
at::Generator load_generator(std::string_view record);

// Gives the global generator this one's state.
void adopt_random_state(const at::Generator& generator);

}  // namespace kiln::api
