#include "plan/streams.h"

#include "tensor/memory.h"

namespace kiln::plan {

Streams::Turn::Turn(Streams& streams, bool undoes) : streams_(streams), undoes_(undoes) {
  const std::thread::id self = std::this_thread::get_id();
  if (streams.user_.load(std::memory_order_relaxed) == self)
    fail("a callback cannot use the plan that is calling it");
  streams.mutex_.lock();
  streams.user_.store(self, std::memory_order_relaxed);
  ++streams.turns_;
}

Streams::Turn::~Turn() {
  for (size_t i = 0; undoes_ && i < saved_; ++i) {
    Saved& saved = streams_.saved_[i];
    if (!saved.existed) forget(saved.key);
    Group* group = find(saved.key);
    if (!group) continue;
    // It stays in line, since preparing it again does no harm.
    std::swap<Progress>(*group, saved.progress);
    if (saved.has_state) std::swap(group->state, saved.state);
  }
  constexpr size_t most_kept = 16;
  while (streams_.saved_.size() > most_kept) streams_.saved_.pop_back();
  streams_.user_.store({}, std::memory_order_relaxed);
  streams_.mutex_.unlock();
}

Group* Streams::Turn::find(const GroupKey& key) { return streams_.groups_.find(key); }

// One tick overwrites only what no later one needs, so the state is copied only before a second.
void Streams::Turn::save(const GroupKey& key, Group* found) {
  const bool is_first = !found || found->saved_in != streams_.turns_;
  if (is_first && saved_ == streams_.saved_.size()) streams_.saved_.emplace_back();
  Saved& saved = streams_.saved_[is_first ? saved_ : found->saved_at];
  if (is_first) {
    saved.key = key;
    saved.existed = found != nullptr;
    saved.has_state = false;
    if (found) saved.progress = static_cast<const Progress&>(*found);
    if (found) found->saved_at = saved_;
    ++saved_;
  }
  if (found && saved.existed && !saved.has_state && (!is_first || streams_.carries_)) {
    saved.state = found->state;
    saved.has_state = true;
  }
}

Group& Streams::Turn::change(const GroupKey& key, Group* found) {
  if (undoes_) save(key, found);
  if (!found) {
    const double bytes =
        4.0 * streams_.state_floats_ + 8.0 * streams_.latest_numbers_ + sizeof(Saved);
    tensor::check_fits_in_memory(bytes * static_cast<double>(streams_.groups_.size() + 1),
                                 "the groups' state");
    Group fresh{{std::vector<double>(streams_.latest_numbers_, NAN)},
                std::vector<float>(streams_.state_floats_)};
    if (undoes_) fresh.saved_at = saved_ - 1;
    found = &streams_.groups_.insert(key, std::move(fresh));
  }
  found->saved_in = streams_.turns_;
  return *found;
}

void Streams::Turn::line_up(Group& group) {
  if (std::exchange(group.is_waiting, true)) return;
  group.earlier = std::exchange(streams_.last_in_line_, &group);
  group.later = nullptr;
  if (group.earlier) group.earlier->later = &group;
  ++streams_.waiting_;
}

void Streams::Turn::leave_line(Group& group) {
  if (!std::exchange(group.is_waiting, false)) return;
  (group.later ? group.later->earlier : streams_.last_in_line_) = group.earlier;
  if (group.earlier) group.earlier->later = group.later;
  --streams_.waiting_;
}

Group& Streams::Turn::next_in_line() {
  Group& group = *streams_.last_in_line_;
  leave_line(group);
  return group;
}

void Streams::Turn::forget(const GroupKey& key) {
  if (Group* group = find(key)) leave_line(*group);
  streams_.groups_.erase(key);
}

void Streams::Turn::forget_all() {
  streams_.last_in_line_ = nullptr;
  streams_.waiting_ = 0;
  streams_.groups_ = {};
}

}  // namespace kiln::plan
