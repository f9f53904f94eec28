// A function of rank 2 or more accepts f(a;b) as well as f[a;b]. q would silently make a projection
// of the first form, so the function is exported as variadic and makes its own projections.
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

// `given` is the list of arguments that `entry` received. Calls `run` if they are complete, and
// otherwise returns a projection.
k::Value apply_in_either_form(const FixedRank& function, k::View given,
                              FunctionRef<k::Value(k::Views)> run);

}  // namespace kiln::api
