// The groups that a table's `by` columns divide its rows into.
#pragma once

#include <c10/util/SmallVector.h>

#include "data/roles.h"

namespace kiln::data {

class Groups {
 public:
  // All the rows as one group.
  Groups() = default;
  // Fails if `time` is named and goes backwards within a group.
  Groups(const Table& table, const Roles& roles);

  int32_t count() const { return count_; }
  int32_t of(int64_t row) const { return ids_.empty() ? 0 : ids_[row]; }

 private:
  void divide(const Column& column, int64_t rows, int64_t stride, int64_t offset);
  void check_order(const Table& table, const Column& time, bool has_by) const;

  std::vector<int32_t> ids_;
  int32_t count_ = 1;
};

// Names a group in any table: a long for each `by` column, and two for a guid.
using GroupKey = c10::SmallVector<int64_t, 4>;

// Adds one column's part of a group's key. Equal numbers of different types give the same.
void add_to_key(GroupKey& key, const Column& column, int64_t row);

// For each row, a hash of its values in these columns, which is the same in every process.
std::vector<int64_t> row_keys(const Table& table, const std::vector<std::string>& columns);

// The `time` column, or an error if it holds nothing that can be put in order.
const Column& time_column(const Table& table, const std::string& name);
// Whether `time_at` gives times of these two types in the same units.
bool are_comparable_times(Type left, Type right);
// Fails on a null or an infinity.
int64_t time_at(const Table& table, const Column& time, int64_t row);

}  // namespace kiln::data
