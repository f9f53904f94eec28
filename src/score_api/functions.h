// The functions that take plans alone, which both libraries export.
#pragma once

#include "score_api/plan_call.h"

namespace kiln::api {

// Its fields mean what those of api/function.h do.
struct PlanFunction {
  const char *name, *forms, *summary;
  Value (*run)(PlanCall&, View first);
  int rank = 1;
  bool has_list_form = true;
};

std::span<const PlanFunction> plan_functions();

}  // namespace kiln::api
