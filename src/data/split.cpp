#include "data/split.h"

#include "base/hash.h"
#include "encoding/cells.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

// The first of a column's ticks that is not before the instant.
int64_t first_tick_from(args::Instant instant, const Table& table, const Column& time) {
  const auto given = static_cast<Type>(instant.type);
  if (given == time.type) return instant.count;
  if (tick_length(given) == 0 || tick_length(time.type) == 0 ||
      has_date(given) != has_date(time.type)) {
    fail("validate is a ", type_name(given), ", which cannot be compared with the ",
         type_name(time.type), "s of ", table.name_of(time.name));
  }
  __extension__ using Wide = __int128;
  const Wide nanoseconds = Wide{instant.count} * tick_length(given), tick = tick_length(time.type);
  const Wide ticks = nanoseconds / tick + (nanoseconds % tick > 0);
  return static_cast<int64_t>(std::clamp<Wide>(ticks, INT64_MIN, INT64_MAX));
}

}  // namespace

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

void Split::hold_out_at_random(double fraction) {
  const int64_t held = held_out(count(Use::training), fraction);
  std::vector<std::pair<uint64_t, int64_t>> lots;
  for (int64_t row = 0; row < rows_; ++row) {
    if (of(row) == Use::training) lots.emplace_back(Hasher().add(row).result(), row);
  }
  std::ranges::nth_element(lots, lots.begin() + held);
  for (const auto& [lot, row] : std::span(lots).first(held)) set(row, Use::validation);
}

void Split::hold_out_of_each_group(const Groups& groups, double fraction) {
  std::vector<int64_t> left(groups.count());
  for (int64_t row = 0; row < rows_; ++row) left[groups.of(row)] += of(row) == Use::training;
  for (int64_t& rows : left) rows = std::llround(fraction * static_cast<double>(rows));
  for (int64_t row = rows_ - 1; row >= 0; --row) {
    if (of(row) == Use::training && left[groups.of(row)]-- > 0) set(row, Use::validation);
  }
}

void Split::hold_out_from(const Table& table, const Roles& roles, args::Instant start) {
  if (!roles.time) fail("validate is a time, which needs the option time");
  const Column& time = time_column(table, *roles.time);
  const int64_t first = first_tick_from(start, table, time);
  for (int64_t row = 0; row < rows_; ++row) {
    if (of(row) == Use::training && time_at(table, time, row) >= first) set(row, Use::validation);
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
