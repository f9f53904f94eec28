// All the groups of a plan, and transactions over them. The caller holds the plan's lock.
#pragma once

#include "plan/group_table.h"
#include "plan/row_history.h"

namespace kiln::plan {

// The lengths of a group's vectors.
struct GroupSizes {
  int64_t bytes() const { return 4 * state + 8 * (latest + history) + int64_t{sizeof(Group)}; }

  int64_t state = 0, latest = 0, history = 0;
  // Whether a tick overwrites state that it reads, so that a rollback needs a copy.
  bool carries = false;
};

class Streams {
 public:
  class Transaction;

  int64_t size() const { return std::ssize(groups_); }
  // Null for a new group.
  Group* find(const GroupKey& key) { return groups_.find(key); }
  // The least recently used group. `by_recency.later` leads through the others.
  Group* idlest() const { return by_recency_.first(); }

  // Makes a group that has had no tick, as the most recent. The key must be new.
  Group& add(const GroupKey& key, const GroupSizes& sizes);
  void forget(Group& group) { take_out(group); }

  // The queue of groups that wait to be prepared for their next tick.
  void enqueue(Group& group);
  void dequeue(Group& group);
  int64_t waiting() const { return waiting_; }
  // The group that was queued last, whose state is likeliest to be in the cache.
  Group* next_to_prepare() const { return queue_.last(); }

 private:
  // How to undo what a transaction has done to one group, apart from the contents of its vectors.
  struct Undo {
    Group* group;  // null once a group that the transaction made has been forgotten again
    bool existed, was_waiting;
    Progress progress;
    Group* earlier;  // its predecessor in the list by recency
    bool has_copied_state = false;
    std::unique_ptr<Group> forgotten;  // keeps the group alive
  };

  std::unique_ptr<Group> take_out(Group& group);

  GroupTable groups_;
  GroupList<&Group::by_recency> by_recency_;
  GroupList<&Group::in_queue> queue_;
  int64_t waiting_ = 0;

  // These keep their memory from one transaction to the next.
  std::vector<Undo> undos_;
  std::vector<std::span<std::byte>> copied_;  // parts of the groups' vectors
  std::vector<std::byte> copies_;             // what those held, end to end
  int64_t transactions_ = 0;
};

// If `undoes` is set, the destructor rolls the groups back unless `commit` was called.
class Streams::Transaction {
 public:
  Transaction(Streams& streams, const GroupSizes& sizes, bool undoes)
      : streams_(streams), sizes_(sizes), undoes_(undoes) {
    ++streams.transactions_;
  }
  ~Transaction() {
    if (!streams_.undos_.empty()) finish();
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  // Call before each tick changes a group. Marks the group as the most recently used.
  void change(Group& group);
  // Call after `change`. Adds the tick's row to the group's history.
  void keep_row(const RowHistory& history, Row row, Group& group);
  Group& add(const GroupKey& key);
  // No tick of the group may still be waiting to run.
  void forget(Group& group);
  void commit() { undoes_ = false; }

 private:
  Undo& undo_for(Group& group, bool existed);
  void copy_before_writing(std::span<std::byte> bytes);
  void roll_back();
  void finish();

  Streams& streams_;
  const GroupSizes& sizes_;
  bool undoes_;
};

}  // namespace kiln::plan
