// Which rows of a table are for training, which for validation, and which lie in the gap between.
#pragma once

#include "args/duration.h"
#include "data/groups.h"

namespace kiln::data {

enum class Use : uint8_t { training, gap, validation };

// Rows of each group, or a length of time.
using Gap = std::variant<int64_t, std::chrono::nanoseconds>;

class Split {
 public:
  Split() = default;
  explicit Split(Use all) : all_(all) {}
  // The last `fraction` of the rows validate, by `time` if it is named. With 0, the gap is at the
  // end.
  Split(const Table& table, const Roles& roles, const Groups& groups, double fraction, Gap gap);

  Use of(int64_t row) const { return uses_.empty() ? all_ : uses_[row]; }
  bool all_train(int64_t first, int64_t count) const {
    if (uses_.empty()) return all_ == Use::training;
    return std::ranges::count(std::span(uses_).subspan(first, count), Use::training) == count;
  }

 private:
  void hold_out_by_time(const Table& table, const Column& time, int64_t held);
  void leave_out_rows(const Groups& groups, int64_t count);
  void leave_out_time(const Table& table, const Column& time, std::chrono::nanoseconds length);

  Use all_ = Use::training;
  std::vector<Use> uses_;
};

// How many of so many things a fraction holds out: at least one, if there are any.
int64_t held_out(int64_t count, double fraction);

}  // namespace kiln::data
