#pragma once

#include "api/function.h"

namespace kiln::api {

void add_functional_forms(Functions& functions, bool in_ktorch);
void add_loss_functions(Functions& functions);

// Moves those that are on the CPU to the device of the first that is not.
Tensors on_common_device(Tensors tensors);

}  // namespace kiln::api
