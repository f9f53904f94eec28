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

struct Group {
  std::vector<float> state;    // the steps'
  std::vector<double> latest;  // the encoding's, for changes and fills
  int64_t ticks = 0;           // that have gone through the network
  int64_t time = INT64_MIN;
  std::optional<data::Type> time_type;
  int64_t saved_in = 0;  // the last turn that took a copy
};

class Streams {
 public:
  Streams(int64_t state_floats, int64_t latest_numbers)
      : state_floats_(state_floats), latest_numbers_(latest_numbers) {}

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

    void forget(const GroupKey& key) { streams_.groups_.erase(key); }
    void forget_all() { streams_.groups_ = {}; }

   private:
    Streams& streams_;
    bool undoes_;
    size_t saved_ = 0;
  };

 private:
  struct Saved {
    GroupKey key;
    bool existed = false;
    Group group;
  };

  const int64_t state_floats_, latest_numbers_;
  std::mutex mutex_;
  std::atomic<std::thread::id> user_;
  int64_t turns_ = 0;
  GroupTable<Group> groups_;
  std::vector<Saved> saved_;  // kept for its memory
};

}  // namespace kiln::plan
