// What a plan remembers of each group between calls.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "plan/group_table.h"

namespace kiln::plan {

using data::GroupKey;

// What a tick changes of a group, apart from the steps' state.
struct Progress {
  std::vector<double> latest;  // the encoding's, for changes and fills
  int64_t ticks = 0;           // that have gone through the network
  int64_t time = INT64_MIN;
  std::optional<data::Type> time_type;
};

struct Group : Progress {
  // Whether the part of its next tick that can be prepared has been run.
  bool is_prepared() const { return ticks > 0 && !is_waiting; }

  std::vector<float> state;  // the steps'
  bool is_waiting = false;
  Group *earlier = nullptr, *later = nullptr;  // in the line of those that wait to be prepared
  int64_t saved_in = 0;                        // the last turn that took a copy
  size_t saved_at = 0;
};

class Streams {
 public:
  // `carries` says that a tick cannot be run again over the state that it has left.
  Streams(int64_t state_floats, int64_t latest_numbers, bool carries)
      : state_floats_(state_floats), latest_numbers_(latest_numbers), carries_(carries) {}

  // Sole use of the groups. With `undoes`, they are put back as they were unless it is committed.
  class Turn {
   public:
    Turn(Streams& streams, bool undoes);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    // Null for a new group.
    Group* find(const GroupKey& key);
    // To be called with what `find` gave, before the group is changed.
    Group& change(const GroupKey& key, Group* found);
    void commit() { undoes_ = false; }

    // The group has had a tick, and waits to be prepared for the next.
    void line_up(Group& group);
    int64_t waiting() const { return streams_.waiting_; }
    // Takes one out of the line: the last to join it, whose state is likeliest to be in the cache.
    Group& next_in_line();

    void forget(const GroupKey& key);
    void forget_all();

   private:
    void save(const GroupKey& key, Group* found);
    void leave_line(Group& group);

    Streams& streams_;
    bool undoes_;
    size_t saved_ = 0;
  };

 private:
  struct Saved {
    GroupKey key;
    bool existed = false, has_state = false;
    Progress progress;
    std::vector<float> state;
  };

  const int64_t state_floats_, latest_numbers_;
  const bool carries_;
  std::mutex mutex_;
  std::atomic<std::thread::id> user_;
  int64_t turns_ = 0;
  GroupTable<Group> groups_;
  Group* last_in_line_ = nullptr;
  int64_t waiting_ = 0;
  std::vector<Saved> saved_;  // kept for its memory
};

}  // namespace kiln::plan
