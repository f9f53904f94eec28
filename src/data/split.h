// Which rows of a table are for training, which for validation, and which for neither.
#pragma once

#include <span>

#include "args/instant.h"
#include "data/groups.h"

namespace kiln::data {

enum class Use : uint8_t { training, gap, validation, weightless };

class Split {
 public:
  Split() = default;
  // Gives every row this use, except rows of weight 0.
  Split(const Table& table, const Roles& roles, Use use);

  // Moves the last `fraction` of the training rows to validation, by `time` if that is named.
  void hold_out(const Table& table, const Roles& roles, double fraction);
  // Holds out a pseudo-random `fraction` of the rows, which is the same on every run.
  void hold_out_at_random(double fraction);
  // Holds out the last `fraction` of each group's rows.
  void hold_out_of_each_group(const Groups& groups, double fraction);
  // Holds out the rows from this time on.
  void hold_out_from(const Table& table, const Roles& roles, args::Instant start);
  void set(int64_t row, Use use);

  Use of(int64_t row) const { return uses_.empty() ? all_ : uses_[row]; }
  int64_t count(Use use) const;
  bool all_train(int64_t first, int64_t count) const {
    if (uses_.empty()) return all_ == Use::training;
    return std::ranges::count(std::span(uses_).subspan(first, count), Use::training) == count;
  }

 private:
  void hold_out_by_time(const Table& table, const Column& time, int64_t held);

  int64_t rows_ = 0;
  Use all_ = Use::training;
  std::vector<Use> uses_;  // empty while every row's use is `all_`
};

using TablePointer = std::shared_ptr<const Table>;

struct SplitTable {
  TablePointer table;
  Groups groups;
  Split split;
};

// `fraction` of `count`, rounded, and at least 1 unless either is 0.
int64_t held_out(int64_t count, double fraction);

// Fails unless the column holds numeric atoms.
const Column& weight_column(const Table& table, const std::string& name);

}  // namespace kiln::data
