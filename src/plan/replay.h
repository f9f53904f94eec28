// Computes a group's state from the rows that it has kept, after a swap.
#pragma once

#include "plan/network.h"

namespace kiln::plan {

// The group must be stale. If the network fails on one of the rows, the group's history is cleared,
// so that the failure does not recur at every tick.
void replay_history(const Network& network, Streams& streams, Group& group);

}  // namespace kiln::plan
