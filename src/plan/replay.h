// Computes a group's state from the rows that it has kept, after a swap.
#pragma once

#include "plan/network.h"

namespace kiln::plan {

// For a stale group. If the network fails on one of the rows, the group loses them all, so that it
// does not fail at every tick.
void replay_history(const Network& network, Streams& streams, Group& group);

}  // namespace kiln::plan
