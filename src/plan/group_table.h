// A hash table of groups that grows by one bucket for each insertion (linear hashing). An ordinary
// table doubles, and the tick that triggers the rehash would wait while every group is moved.
#pragma once

#include <deque>

#include "base/hash.h"
#include "plan/group.h"

namespace kiln::plan {

class GroupTable {
 public:
  size_t size() const { return size_; }

  Group* find(const GroupKey& key) { return link_to(key).get(); }

  // Its key must be new.
  Group& insert(std::unique_ptr<Group> group) {
    if (size_ >= buckets_.size()) split_next_bucket();
    Link& link = link_to(group->key);
    link = std::move(group);
    ++size_;
    return *link;
  }

  std::unique_ptr<Group> extract(Group& group) {
    --size_;
    Link& link = link_to(group.key);
    return std::exchange(link, std::move(group.next_in_bucket));
  }

 private:
  using Link = std::unique_ptr<Group>;

  // The link that holds this key's group, or the null one at the end of its bucket.
  Link& link_to(const GroupKey& key) {
    // A bucket that has not been made yet is still a part of the one that it will be split from.
    const size_t room = std::bit_ceil(buckets_.size());
    const size_t bucket = DataHash()(std::span(key.begin(), key.size())) & (room - 1);
    Link* link = &buckets_[bucket < buckets_.size() ? bucket : bucket - room / 2];
    while (*link && (*link)->key != key) link = &(*link)->next_in_bucket;
    return *link;
  }

  void split_next_bucket() {
    const size_t source = buckets_.size() - std::bit_floor(buckets_.size());
    buckets_.emplace_back();
    for (Link group = std::move(buckets_[source]); group;) {
      Link rest = std::move(group->next_in_bucket);
      Link& link = link_to(group->key);
      link = std::exchange(group, std::move(rest));
    }
  }

  std::deque<Link> buckets_ = std::deque<Link>(1);
  size_t size_ = 0;
};

}  // namespace kiln::plan
