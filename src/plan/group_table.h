// A hash table of groups that grows by one bucket for each insertion (linear hashing). The usual
// table doubles, and the tick that makes it do so waits while every group is moved.
#pragma once

#include <deque>
#include <memory>

#include "base/hash.h"
#include "data/groups.h"

namespace kiln::plan {

// Values keep their addresses until they are erased.
template <class Value>
class GroupTable {
 public:
  size_t size() const { return size_; }

  Value* find(const data::GroupKey& key) {
    const Link& link = link_to(key);
    return link ? &link->value : nullptr;
  }

  // The key must be new.
  Value& insert(const data::GroupKey& key, Value value) {
    if (size_ >= buckets_.size()) split_next_bucket();
    Link& link = link_to(key);
    link = std::make_unique<Entry>(Entry{key, std::move(value), nullptr});
    ++size_;
    return link->value;
  }

  void erase(const data::GroupKey& key) {
    Link& link = link_to(key);
    if (!link) return;
    link = std::move(link->next);
    --size_;
  }

 private:
  struct Entry;
  using Link = std::unique_ptr<Entry>;
  struct Entry {
    data::GroupKey key;
    Value value;
    Link next;
  };

  // The link that holds this key's entry, or the null one at the end of its bucket.
  Link& link_to(const data::GroupKey& key) {
    // A bucket that has not been made yet is still a part of the one that it will be split from.
    const size_t room = std::bit_ceil(buckets_.size());
    const size_t place = DataHash()(key) & (room - 1);
    Link* link = &buckets_[place < buckets_.size() ? place : place - room / 2];
    // Item by item, since a call of memcmp costs more than a key's few words.
    const auto is_other = [&](const Entry& entry) {
      return !std::ranges::equal(entry.key, key, [](int64_t x, int64_t z) { return x == z; });
    };
    while (*link && is_other(**link)) link = &(*link)->next;
    return *link;
  }

  void split_next_bucket() {
    const size_t source = buckets_.size() - std::bit_floor(buckets_.size());
    buckets_.emplace_back();
    for (Link entry = std::move(buckets_[source]); entry;) {
      Link rest = std::move(entry->next);
      Link& link = link_to(entry->key);
      link = std::exchange(entry, std::move(rest));
    }
  }

  std::deque<Link> buckets_ = std::deque<Link>(1);
  size_t size_ = 0;
};

}  // namespace kiln::plan
