// q ends the process if an extension's allocation takes its heap past -w. So every object that Kiln
// makes is counted here, and q is asked for its memory usage after each further megabyte.
#pragma once

#include "k/value.h"

namespace kiln::k {

// The power of two that q sets aside for an object with this many bytes of items.
double block_bytes(double item_bytes);

// Each call first checks for this much room, so that a call with a small result is never refused
// after it has done its work.
inline constexpr double small_result_bytes = 1 << 18;

// Fails unless -w leaves room for blocks of this many bytes in all, none above `largest_block`.
void check_workspace_has_room(double bytes, double largest_block = 0);

// Checks for room for one list, and counts it. Call this before asking q to allocate the list.
void reserve_list(int type, int64_t count);

// Counts bytes that q has just allocated, and fails if the workspace is now all but full.
void count_in_workspace(double bytes);

// The heap blocks that a deep copy of a value would take.
struct Footprint {
  double bytes = 0;
  double largest_block = 0;
};
Footprint footprint_of(View value);

}  // namespace kiln::k
