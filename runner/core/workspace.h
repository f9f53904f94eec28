// Counts the memory of q's values as kdb+ does: each takes a block whose size is a power of two,
// and the heap that -w limits grows by slabs of 64 MB, or by one larger block.
#pragma once

#include "core/value.h"

namespace q {

inline constexpr Count slab_bytes = Count{64} << 20;

struct Workspace {
  Count objects, used_bytes, peak_used_bytes, heap_bytes, peak_heap_bytes;
  Count limit_bytes;  // 0 for none
};
Workspace workspace();
// A limit below one slab, which only tests and fuzzers set, applies to bytes used, not to the heap.
void set_workspace_limit(Count bytes);
void reset_workspace_peak();

Count physical_bytes();

// Signals 'wsfull unless there is room for an object with this many items of this size.
void check_room_for_block(Count count, Count item_bytes);

// Counts a new object, and returns how many there were before it.
Count add_to_workspace(K object, Count item_bytes);
void remove_from_workspace(K object) noexcept;
// Moves an object that grows to a larger block, if it needs one, or signals 'wsfull.
void enlarge_in_workspace(K object, Count count, Count item_bytes);

}  // namespace q
