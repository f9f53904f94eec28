// An optimizer's parameters and their state, to and from q.
#pragma once

#include "api/call.h"

namespace kiln::api {

// A row for each parameter. With `values`, the last column has the optimizer's state tensors.
Value optimized_parameter_table(const optim::Optimizer& optimizer, bool values);

// Rebuilds an optimizer from the dictionary that `state` gave, finding its parameters by name.
optim::OptimizerPointer load_optimizer(Call& call, View state, const optim::Sources& sources);

}  // namespace kiln::api
