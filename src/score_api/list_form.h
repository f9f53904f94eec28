// A function of higher rank takes f(a;b) as well as f[a;b]. q would make a projection of the first,
// and do nothing, so such a function is exported with no fixed rank and makes its own projections.
#pragma once

#include "base/function_ref.h"
#include "k/value.h"

namespace kiln::api {

// A q function of any rank, which hands `entry` the list of its arguments.
k::Value variadic_function(void* entry);

struct FixedRank {
  void* entry;  // from which projections are made
  int rank;
  // Tells a list that is one argument from a list of arguments.
  bool (*is_one_argument)(k::View list);
};

// Given that list, calls `run` with all the function's arguments. If some are yet to come, gives a
// projection instead.
k::Value apply_in_either_form(const FixedRank& function, k::View given,
                              FunctionRef<k::Value(k::Views)> run);

}  // namespace kiln::api
