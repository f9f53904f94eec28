// The q functions on plans, which both kiln.so and kilnscore.so export.
#pragma once

#include "score_api/plan_call.h"

namespace kiln::api {

// The fields have the same meanings as in api/function.h.
struct PlanFunction {
  const char *name, *forms, *summary;
  Value (*run)(PlanCall&, View first);
  int rank = 1;
  bool has_list_form = true;
};

std::span<const PlanFunction> plan_functions();

}  // namespace kiln::api
