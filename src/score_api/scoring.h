// `score`, for plans of arrays and of table rows. The usual arguments are read with no allocation.
#pragma once

#include "plan/scoring.h"
#include "score_api/plan_call.h"

namespace kiln::api {

Value score_arrays(args::Objects& objects, plan::Scoring& scoring, View x);
Value score_rows(args::Objects& objects, plan::Scoring& scoring, View x);

}  // namespace kiln::api
