#pragma once

#include "api/function.h"
#include "ops/op.h"

namespace kiln::api {

void add_op_functions(Functions& functions, const ops::Ops& table);
void add_window_functions(Functions& functions);
void add_multi_dot_function(Functions& functions);

}  // namespace kiln::api
