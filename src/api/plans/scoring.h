// `score`, for its two sorts of plan. The usual arguments are read in place, with no allocation.
#pragma once

#include "api/call.h"
#include "plan/plan.h"

namespace kiln::api {

Value score_arrays(Call& call, plan::Plan& plan, View x);
Value score_rows(Call& call, plan::Plan& plan, View x);

}  // namespace kiln::api
