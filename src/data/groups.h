// The groups that a table's `by` columns divide its rows into.
#pragma once

#include "encoding/group_key.h"
#include "encoding/roles.h"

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

// For each row, a hash of its values in these columns, which is the same in every process.
std::vector<int64_t> row_keys(const Table& table, const std::vector<std::string>& columns);

// The `time` column, or an error if it holds nothing that can be put in order.
const Column& time_column(const Table& table, const std::string& name);
// Fails on a null or an infinity.
int64_t time_at(const Table& table, const Column& time, int64_t row);

}  // namespace kiln::data
