// A function of higher rank takes f(a;b) as well as f[a;b]. q would make a projection of the first,
// and do nothing, so such a function is exported with no fixed rank and makes its own projections.
#pragma once

#include "api/function.h"

namespace kiln::api {

// A q function of any rank, which hands `entry` the list of its arguments.
Value variadic_function(void* entry);

// Given that list, calls `run` with all the function's arguments. If some are yet to come, gives a
// projection of `fixed_rank_entry` instead.
Value apply_in_either_form(const Function& function, void* fixed_rank_entry, View given,
                           c10::function_ref<Value(Views)> run);

}  // namespace kiln::api
