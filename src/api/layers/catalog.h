#pragma once

#include "api/function.h"

namespace kiln::api {

void add_functional_forms(Functions& functions, bool in_ktorch);
void add_loss_functions(Functions& functions);

// Moves the CPU tensors to the device of the first tensor that is not on the CPU.
Tensors on_common_device(Tensors tensors);

}  // namespace kiln::api
