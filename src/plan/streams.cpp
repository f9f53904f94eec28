#include "plan/streams.h"

#include <cmath>
#include <ranges>

#include "os/memory.h"

namespace kiln::plan {
namespace {

template <class Items>
std::span<std::byte> bytes_in(Items&& items) {
  return std::as_writable_bytes(std::span(items));
}

template <class Item>
void clear_and_trim(std::vector<Item>& items) {
  constexpr size_t most_kept = size_t{32} << 20;
  items.clear();
  if (items.capacity() * sizeof(Item) > most_kept) items = std::vector<Item>();
}

}  // namespace

Group& Streams::add(const GroupKey& key, const GroupSizes& sizes) {
  check_fits_in_memory(static_cast<double>(sizes.bytes()) * static_cast<double>(size() + 1),
                       "the groups' state");
  auto fresh = std::make_unique<Group>();
  fresh->key = key;
  fresh->state.resize(sizes.state);
  fresh->latest.resize(sizes.latest, NAN);
  fresh->history.resize(sizes.history);
  Group& group = groups_.insert(std::move(fresh));
  by_recency_.push_back(group);
  return group;
}

std::unique_ptr<Group> Streams::take_out(Group& group) {
  dequeue(group);
  by_recency_.remove(group);
  return groups_.extract(group);
}

void Streams::enqueue(Group& group) {
  if (std::exchange(group.is_waiting, true)) return;
  queue_.push_back(group);
  ++waiting_;
}

void Streams::dequeue(Group& group) {
  if (!std::exchange(group.is_waiting, false)) return;
  queue_.remove(group);
  --waiting_;
}

void Streams::Transaction::copy_before_writing(std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  // The two lists must agree even if memory runs out.
  streams_.copied_.emplace_back();
  streams_.copies_.insert(streams_.copies_.end(), bytes.begin(), bytes.end());
  streams_.copied_.back() = bytes;
}

Streams::Undo& Streams::Transaction::undo_for(Group& group, bool existed) {
  std::vector<Undo>& undos = streams_.undos_;
  if (group.saved_in != streams_.transactions_) {
    undos.push_back({&group, existed, group.is_waiting, static_cast<const Progress&>(group),
                     group.by_recency.earlier});
    group.saved_in = streams_.transactions_;
    group.saved_at = undos.size() - 1;
    if (existed) copy_before_writing(bytes_in(group.latest));
  }
  return undos[group.saved_at];
}

// One tick overwrites only what no later one needs, so the state is copied only before a second.
void Streams::Transaction::change(Group& group) {
  if (undoes_) {
    const bool needs_copy = sizes_.carries || group.saved_in == streams_.transactions_;
    Undo& undo = undo_for(group, true);
    if (needs_copy && undo.existed && !std::exchange(undo.has_copied_state, true)) {
      copy_before_writing(bytes_in(group.state));
    }
  }
  if (!group.by_recency.later) return;
  streams_.by_recency_.remove(group);
  streams_.by_recency_.push_back(group);
}

// The first row goes to the ring's spare slot. After one lap of the ring, every slot is saved.
void Streams::Transaction::keep_row(const RowHistory& history, Row row, Group& group) {
  if (const Undo* undo = undoes_ ? &streams_.undos_[group.saved_at] : nullptr;
      undo && undo->existed) {
    const int64_t added = group.rows - undo->progress.rows;
    if (added == 1) copy_before_writing(bytes_in(history.summaries_of(group)));
    if (added >= 1 && added <= history.layout().rows) {
      copy_before_writing(bytes_in(history.next_row_of(group)));
    }
  }
  history.push(row, group);
}

Group& Streams::Transaction::add(const GroupKey& key) {
  // Reserve the undo record first, so that nothing can fail once the group exists.
  std::vector<Undo>& undos = streams_.undos_;
  if (undoes_ && undos.size() == undos.capacity()) undos.reserve(2 * undos.size() + 1);
  Group& group = streams_.add(key, sizes_);
  if (undoes_) undo_for(group, false);
  return group;
}

void Streams::Transaction::forget(Group& group) {
  if (!undoes_) return streams_.forget(group);
  Undo& undo = undo_for(group, true);
  undo.forgotten = streams_.take_out(group);
  if (undo.existed) return;
  undo.group = nullptr;
  undo.forgotten.reset();
}

void Streams::Transaction::roll_back() {
  const std::byte* copy = streams_.copies_.data();
  for (const std::span<std::byte> bytes : streams_.copied_) {
    std::copy_n(std::exchange(copy, copy + bytes.size()), bytes.size(), bytes.data());
  }
  // Each undo record holds the predecessor that its group had after the earlier groups had moved.
  // So all the groups leave the list, and are put back in reverse order.
  for (const Undo& undo : streams_.undos_) {
    if (!undo.group || undo.forgotten) continue;
    undo.existed ? streams_.by_recency_.remove(*undo.group) : streams_.forget(*undo.group);
  }
  for (Undo& undo : std::views::reverse(streams_.undos_)) {
    if (!undo.existed) continue;
    Group& group = *undo.group;
    if (undo.forgotten) streams_.groups_.insert(std::move(undo.forgotten));
    streams_.by_recency_.insert_after(undo.earlier, group);
    undo.was_waiting ? streams_.enqueue(group) : streams_.dequeue(group);
    static_cast<Progress&>(group) = undo.progress;
  }
}

void Streams::Transaction::finish() {
  if (undoes_) roll_back();
  clear_and_trim(streams_.undos_);
  clear_and_trim(streams_.copied_);
  clear_and_trim(streams_.copies_);
}

}  // namespace kiln::plan
