// What a plan remembers of one `by` group between calls.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "encoding/group_key.h"

namespace kiln::plan {

using data::GroupKey;

// A value of the `time` column, as data::ticks_at gives it.
struct Time {
  int64_t ticks;
  data::Type type;
};

// The counts that a tick moves on.
struct Progress {
  int64_t ticks = 0;  // that have gone through the network
  int64_t rows = 0;   // that have gone into `history`
  std::optional<Time> time;
};

struct Group : Progress {
  struct Links {
    Group *earlier = nullptr, *later = nullptr;
  };

  // Whether the part of its next tick that can be prepared has been run.
  bool is_prepared() const { return ticks > 0 && !is_waiting; }

  // These two lie together, since a search reads them alone.
  std::unique_ptr<Group> next_in_bucket;
  GroupKey key;

  std::vector<float> state;      // the steps'
  std::vector<double> latest;    // the encoding's, for changes and fills
  std::vector<int64_t> history;  // its latest rows, as RowHistory lays them out

  bool is_waiting = false;  // to be prepared
  // Whether the plan has been swapped since its last tick. Its `state`, `latest` and `ticks` are
  // then yet to be computed from `history`.
  bool is_stale = false;
  Links in_queue, by_recency;

  int64_t saved_in = 0;  // the last transaction that noted how to undo its changes
  size_t saved_at = 0;
};

// A doubly linked list through the groups themselves.
template <Group::Links Group::* links>
class GroupList {
 public:
  Group* first() const { return first_; }
  Group* last() const { return last_; }

  void push_back(Group& group) { insert_after(last_, group); }

  // After null is at the front.
  void insert_after(Group* earlier, Group& group) {
    Group* later = std::exchange(earlier ? (earlier->*links).later : first_, &group);
    (later ? (later->*links).earlier : last_) = &group;
    group.*links = {earlier, later};
  }

  void remove(Group& group) {
    const auto [earlier, later] = group.*links;
    (earlier ? (earlier->*links).later : first_) = later;
    (later ? (later->*links).earlier : last_) = earlier;
  }

 private:
  Group *first_ = nullptr, *last_ = nullptr;
};

}  // namespace kiln::plan
