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
    Group* group = streams_.groups_.find(saved.key);
    if (group) saved.existed ? std::swap(*group, saved.group) : streams_.groups_.erase(saved.key);
  }
  constexpr size_t most_kept = 16;
  while (streams_.saved_.size() > most_kept) streams_.saved_.pop_back();
  streams_.user_.store({}, std::memory_order_relaxed);
  streams_.mutex_.unlock();
}

Group* Streams::Turn::find(const GroupKey& key) { return streams_.groups_.find(key); }

Group& Streams::Turn::change(const GroupKey& key, Group* found) {
  if (undoes_ && (!found || found->saved_in != streams_.turns_)) {
    if (saved_ == streams_.saved_.size()) streams_.saved_.emplace_back();
    Saved& saved = streams_.saved_[saved_];
    saved.key = key;
    saved.existed = found != nullptr;
    if (found) saved.group = *found;
    ++saved_;
  }
  if (!found) {
    const double bytes =
        4.0 * streams_.state_floats_ + 8.0 * streams_.latest_numbers_ + sizeof(Saved);
    tensor::check_fits_in_memory(bytes * static_cast<double>(streams_.groups_.size() + 1),
                                 "the groups' state");
    Group fresh{std::vector<float>(streams_.state_floats_),
                std::vector<double>(streams_.latest_numbers_, NAN)};
    found = &streams_.groups_.insert(key, std::move(fresh));
  }
  found->saved_in = streams_.turns_;
  return *found;
}

}  // namespace kiln::plan
