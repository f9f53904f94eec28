#include "core/workspace.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

namespace q {
namespace {

constexpr Count atom_bytes = sizeof(kdb::Object);

// An object keeps the size of its block in `m`, as log2 of its ratio to an atom's block.
std::atomic<Count> live_objects = 0;
std::atomic<Count> bytes_beyond_atoms = 0;
std::atomic<Count> large_block_bytes = 0;  // in blocks of a slab or more, among the above
std::atomic<Count> peak_used_bytes = 0, peak_heap_bytes = 0;
std::atomic<Count> limit_bytes = 0;

signed char doublings_for(Count item_bytes) {
  const auto atoms = static_cast<uint64_t>((item_bytes + atom_bytes - 1) / atom_bytes);
  return static_cast<signed char>(std::bit_width(atoms));
}

Count used_bytes() { return bytes_beyond_atoms + live_objects * atom_bytes; }

// The heap's size if `more` bytes were added in small blocks. Fragmentation is not imitated.
Count heap_bytes(Count more = 0) {
  const Count large = large_block_bytes, shared = used_bytes() - large + more;
  return large + std::max<Count>((shared + slab_bytes - 1) / slab_bytes, 1) * slab_bytes;
}

void charge_block(K object) {
  const Count bytes = atom_bytes << object->m;
  bytes_beyond_atoms.fetch_add(bytes - atom_bytes, std::memory_order_relaxed);
  if (bytes >= slab_bytes) large_block_bytes += bytes;
  constexpr Count least_block_for_peaks = 256;
  if (bytes < least_block_for_peaks) return;
  peak_used_bytes = std::max(peak_used_bytes.load(), used_bytes());
  peak_heap_bytes = std::max(peak_heap_bytes.load(), heap_bytes());
}

void refund_block(K object) {
  const Count bytes = atom_bytes << object->m;
  bytes_beyond_atoms.fetch_sub(bytes - atom_bytes, std::memory_order_relaxed);
  if (bytes >= slab_bytes) large_block_bytes -= bytes;
}

void check_fits_machine(Count count, Count item_bytes) {
  if (count < 0) fail("limit");
  if (count > (physical_bytes() - used_bytes()) / std::max<Count>(item_bytes, 1)) fail("wsfull");
}

void check_within_limit(Count shared_bytes, Count large_bytes) {
  const Count limit = limit_bytes;
  if (limit == 0) return;
  const Count wanted = limit < slab_bytes ? used_bytes() + shared_bytes : heap_bytes(shared_bytes);
  if (wanted + large_bytes > limit) fail("wsfull");
}

}  // namespace

Count physical_bytes() {
  static const Count bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

void check_room(Count count, Count item_bytes) {
  check_fits_machine(count, item_bytes);
  check_within_limit(count * item_bytes, 0);
}

void check_room_for_block(Count count, Count item_bytes) {
  check_fits_machine(count, item_bytes);
  const Count bytes = atom_bytes << doublings_for(count * item_bytes);
  bytes < slab_bytes ? check_within_limit(bytes, 0) : check_within_limit(0, bytes);
}

Count add_to_workspace(K object, Count item_bytes) {
  object->m = doublings_for(item_bytes);
  if (object->m) charge_block(object);
  return live_objects.fetch_add(1, std::memory_order_relaxed);
}

void remove_from_workspace(K object) noexcept {
  if (object->m) refund_block(object);
  live_objects.fetch_sub(1, std::memory_order_relaxed);
}

void enlarge_in_workspace(K object, Count count, Count item_bytes) {
  if (count >= 0 && count <= physical_bytes() && doublings_for(count * item_bytes) <= object->m) {
    return;
  }
  check_room_for_block(count, item_bytes);
  refund_block(object);
  object->m = doublings_for(count * item_bytes);
  charge_block(object);
}

Workspace workspace() {
  const Count used = used_bytes(), heap = heap_bytes();
  return {.objects = live_objects,
          .used_bytes = used,
          .peak_used_bytes = std::max(peak_used_bytes.load(), used),
          .heap_bytes = heap,
          .peak_heap_bytes = std::max(peak_heap_bytes.load(), heap),
          .limit_bytes = limit_bytes};
}

void set_workspace_limit(Count bytes) { limit_bytes = bytes; }

void reset_workspace_peak() { peak_used_bytes = used_bytes(); }

}  // namespace q
