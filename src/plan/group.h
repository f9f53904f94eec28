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

// The counters that each tick advances, and a rollback restores.
struct Progress {
  int64_t ticks = 0;  // that have gone through the network
  int64_t rows = 0;   // that have gone into `history`
  std::optional<Time> time;
};

struct Group : Progress {
  struct Links {
    Group *earlier = nullptr, *later = nullptr;
  };

  // Whether the prepare phase of the group's next tick has been run.
  bool is_prepared() const { return ticks > 0 && !is_waiting; }

  // These two are adjacent, since a hash lookup reads nothing else.
  std::unique_ptr<Group> next_in_bucket;
  GroupKey key;

  std::vector<float> state;      // the program's rings and recurrent states
  std::vector<double> latest;    // each number's last known value, for differences and fills
  std::vector<int64_t> history;  // its latest rows, as RowHistory lays them out

  bool is_waiting = false;  // whether it is in the queue for `prepare`
  // Whether the plan has been swapped since the group's last tick. If so, `state`, `latest` and
  // `ticks` must be recomputed from `history`.
  bool is_stale = false;
  Links in_queue, by_recency;

  int64_t saved_in = 0;  // the last transaction that made an undo record for this group
  // That record's index.
  size_t saved_at = 0;
};

// An intrusive doubly linked list of groups.
template <Group::Links Group::* links>
class GroupList {
 public:
  Group* first() const { return first_; }
  Group* last() const { return last_; }

  void push_back(Group& group) { insert_after(last_, group); }

  // A null `earlier` inserts at the front.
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
