// Hot swap: replaces a plan's network with another plan's, between two calls.
#pragma once

#include "plan/plan.h"

namespace kiln::plan {

struct SwapReport {
  int64_t kept = 0, lost = 0;  // groups
  // Why the next scores may not be those that the new network would give on the whole stream.
  std::vector<std::string> notes;
};

// `plan` takes the network of `retrained`, which is left as it is, and keeps its own groups. Each
// group's state is computed again from its rows by `prepare`, or at its next tick. Nothing changes
// if this fails.
SwapReport swap_network(Plan& plan, Plan& retrained);

}  // namespace kiln::plan
