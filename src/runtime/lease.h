// A thread-local vector that is reused from call to call, so that scoring need not allocate.
#pragma once

#include <vector>

namespace kiln::runtime {

// The vector is moved out of the thread's slot while in use, since a callback may score another
// plan on the same thread. Its items are whatever the last user left.
template <class Item>
class ScratchVector {
 public:
  explicit ScratchVector(size_t count) : home_(kept()), items_(std::move(home_)) {
    at_least(count);
  }
  ~ScratchVector() {
    constexpr size_t most_kept = size_t{64} << 20;
    if (items_.size() * sizeof(Item) <= most_kept) home_ = std::move(items_);
  }
  ScratchVector(const ScratchVector&) = delete;
  ScratchVector& operator=(const ScratchVector&) = delete;

  Item* data() { return items_.data(); }
  Item* at_least(size_t count) {
    if (items_.size() < count) items_.resize(count);
    return data();
  }

 private:
  static std::vector<Item>& kept() {
    thread_local std::vector<Item> items;
    return items;
  }

  std::vector<Item>& home_;
  std::vector<Item> items_;
};

}  // namespace kiln::runtime
