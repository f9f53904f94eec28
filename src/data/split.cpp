#include "data/split.h"

#include "data/cells.h"
#include "tensor/memory.h"

namespace kiln::data {

int64_t held_out(int64_t count, double fraction) {
  if (fraction == 0 || count == 0) return 0;
  return std::max<int64_t>(1, std::llround(fraction * static_cast<double>(count)));
}

const Column& weight_column(const Table& table, const std::string& name) {
  const Column& column = table.column(name);
  if (column.width > 0 || !is_number(column.type)) {
    fail("weight needs a number in each row, and ", table.name_of(name), " has none");
  }
  return column;
}

Split::Split(const Table& table, const Roles& roles, Use use) : rows_(table.rows()), all_(use) {
  if (roles.time) time_column(table, *roles.time);
  if (!roles.weight) return;
  with_items(weight_column(table, *roles.weight), [&](const auto* weights) {
    for (int64_t row = 0; row < rows_; ++row) {
      if (weights[row] == 0) set(row, Use::weightless);
    }
  });
}

void Split::set(int64_t row, Use use) {
  if (uses_.empty()) uses_.resize(rows_, all_);
  uses_[row] = use;
}

int64_t Split::count(Use use) const {
  if (uses_.empty()) return use == all_ ? rows_ : 0;
  return std::ranges::count(uses_, use);
}

void Split::hold_out(const Table& table, const Roles& roles, double fraction) {
  int64_t held = held_out(count(Use::training), fraction);
  if (held > 0 && roles.time) return hold_out_by_time(table, time_column(table, *roles.time), held);
  for (int64_t row = rows_ - 1; held > 0; --row) {
    if (of(row) != Use::training) continue;
    set(row, Use::validation);
    --held;
  }
}

// Rows of one time stay together, so that no instant is on both sides.
void Split::hold_out_by_time(const Table& table, const Column& time, int64_t held) {
  auto times = tensor::large_vector<int64_t>(count(Use::training));
  for (int64_t row = 0, next = 0; row < rows_; ++row) {
    if (of(row) == Use::training) times[next++] = time_at(table, time, row);
  }
  const auto first = times.end() - held;
  std::ranges::nth_element(times, first);
  for (int64_t row = 0; row < rows_; ++row) {
    if (of(row) == Use::training && time_at(table, time, row) >= *first) set(row, Use::validation);
  }
}

}  // namespace kiln::data
