// Objects as q data: their definitions and, with `values`, their whole state.
#pragma once

#include "api/call.h"

namespace kiln::api {

struct Detail {
  bool all_options;
  bool values;
};

Value report_module(nn::Module& module, Detail detail);
Value report_loss(const nn::Loss& loss, Detail detail);
Value report_optimizer(const optim::Optimizer& optimizer, Detail detail);
Value report_model(const train::Model& model, Detail detail);

// A table of options, with a row for each of the optimizer's parameter groups.
Value group_options(const optim::Optimizer& optimizer, bool all);

}  // namespace kiln::api
