// q ends the process if an extension's allocation takes it past its -w.
#pragma once

namespace kiln::k {

// What q sets aside for a list with this many bytes of items.
double block_bytes(double item_bytes);

// Fails if q has a limit, and no room for this much more. Small amounts are not checked.
void check_workspace_has_room(double bytes);

}  // namespace kiln::k
