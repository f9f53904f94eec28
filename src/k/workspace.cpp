#include "k/workspace.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace kiln::k {
namespace {

constexpr size_t header_bytes = sizeof(kdb::Object);
constexpr double megabyte = 1 << 20;
// q's heap grows by slabs, which it splits into blocks. A block of this size or more shares none.
constexpr double slab_bytes = 64 * megabyte;
constexpr double bytes_between_checks = megabyte;
// Covers what is made before the next check, and what q needs to report an error.
constexpr double spare_bytes = 2 * bytes_between_checks;

// What this thread may still allocate before q is asked again. It persists across calls, so that
// many small results add up as one large one does.
constinit thread_local double unchecked_bytes = 0;

// Cleared once q has said that it has no limit, since it cannot be given one later.
std::atomic<bool> may_be_limited = true;

bool needs_counting() { return may_be_limited.load(std::memory_order_relaxed); }

struct Heap {
  double used = 0, size = 0, limit = 0;

  double room_in_new_slabs() const {
    return std::floor(std::max(limit - size, 0.0) / slab_bytes) * slab_bytes;
  }

  double room(double largest_block) const {
    const double fresh = room_in_new_slabs();
    if (largest_block >= slab_bytes && largest_block > fresh) return fresh;
    return std::max(size - used + fresh - spare_bytes, 0.0);
  }
};

// Empty if q gives an error, as it does wherever system commands are not allowed. The answer is not
// wrapped by Value::adopt, which would count it against the workspace.
std::optional<std::vector<int64_t>> figures_from_q(const char* code) {
  const kdb::K answer = kdb::k(0, code, kdb::K{});
  if (!answer) return std::nullopt;
  const Value held = Value::retain(View(answer));
  kdb::r0(answer);
  return held.view().integers();
}

std::optional<Heap> current_heap() {
  const auto figures = figures_from_q("\\w");
  if (!figures || figures->size() < 4) return std::nullopt;
  const auto figure = [&](size_t index) { return static_cast<double>((*figures)[index]); };
  return Heap{.used = figure(0), .size = figure(1), .limit = figure(3)};
}

[[gnu::noinline]] void check_with_q(double bytes, double largest_block) {
  std::optional<Heap> heap = current_heap();
  if (heap && heap->limit == 0) {
    may_be_limited = false;
    return;
  }
  // Idle slabs count against the limit until they are collected, which q too would do at this
  // point.
  if (heap && bytes > heap->room(largest_block) && heap->size - heap->used >= slab_bytes) {
    figures_from_q(".Q.gc[]");
    heap = current_heap();
  }
  if (!heap || std::max(bytes, 1.0) <= heap->room(largest_block)) {
    unchecked_bytes = bytes_between_checks;
    return;
  }
  unchecked_bytes = 0;
  if (bytes < megabyte) {
    fail("the result does not fit in what q's -w of ", heap->limit / megabyte, " MB leaves");
  }
  fail("the result would take ", std::ceil(bytes / megabyte), " MB, and q's -w leaves ",
       std::floor(heap->room(largest_block) / megabyte), " MB",
       largest_block >= slab_bytes ? " in whole slabs of 64 MB" : "");
}

// The heap block of the object itself, without its children.
double own_block_bytes(View value) {
  if (value.is_simple_list()) {
    return block_bytes(static_cast<double>(value.count() * item_size(value.type())));
  }
  const bool has_words = value.type() == type::list || value.type() == type::enumeration ||
                         value.is_dictionary() || value.is_mapped_list();
  if (has_words) return block_bytes(8 * static_cast<double>(value.raw()->n));
  return block_bytes(value.type() == -type::guid ? sizeof(kdb::Guid) : 0);
}

}  // namespace

double block_bytes(double item_bytes) {
  constexpr double beyond_any_memory = 0x1p62;
  const double bytes = item_bytes + header_bytes;
  if (bytes > beyond_any_memory) return bytes;
  return static_cast<double>(std::bit_ceil(static_cast<uint64_t>(bytes)));
}

void check_workspace_has_room(double bytes, double largest_block) {
  if (needs_counting() && bytes > unchecked_bytes) check_with_q(bytes, largest_block);
}

void reserve_list(int type, int64_t count) {
  if (!needs_counting()) return;
  const auto bytes = static_cast<double>(std::bit_ceil(count * item_size(type) + header_bytes));
  if (bytes > unchecked_bytes) check_with_q(bytes, bytes);
  unchecked_bytes -= bytes;
}

void count_in_workspace(double bytes) {
  if (!needs_counting()) return;
  unchecked_bytes -= bytes;
  if (unchecked_bytes < 0) check_with_q(0, 0);
}

Footprint footprint_of(View value) {
  Footprint total;
  // Not a recursion, since q's lists nest more deeply than the stack would allow.
  std::vector<View> waiting{value};
  while (!waiting.empty()) {
    const View part = waiting.back();
    waiting.pop_back();
    const double bytes = own_block_bytes(part);
    total.bytes += bytes;
    total.largest_block = std::max(total.largest_block, bytes);
    if (part.is_table()) waiting.emplace_back(part.raw()->k);
    if (part.type() != type::list && !part.is_dictionary()) continue;
    for (int64_t i = 0; i < part.raw()->n; ++i) waiting.push_back(part.child(i));
  }
  return total;
}

}  // namespace kiln::k
