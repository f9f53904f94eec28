#include "data/split.h"

#include "tensor/memory.h"

namespace kiln::data {

int64_t held_out(int64_t count, double fraction) {
  if (fraction == 0 || count == 0) return 0;
  return std::max<int64_t>(1, std::llround(fraction * static_cast<double>(count)));
}

Split::Split(const Table& table, const Roles& roles, const Groups& groups, double fraction,
             Gap gap) {
  const int64_t held = held_out(table.rows(), fraction);
  const Column* time = roles.time ? &time_column(table, *roles.time) : nullptr;
  if (table.rows() == 0 || (held == 0 && gap == Gap())) return;
  uses_.resize(table.rows());
  if (time && held > 0) {
    hold_out_by_time(table, *time, held);
  } else {
    std::fill(uses_.end() - held, uses_.end(), Use::validation);
  }
  if (const auto* count = std::get_if<int64_t>(&gap)) {
    leave_out_rows(groups, *count);
  } else if (time && tick_length(time->type) > 0) {
    leave_out_time(table, *time, std::get<std::chrono::nanoseconds>(gap));
  } else {
    fail("a gap that is a length of time needs the option time to name a column of dates or times");
  }
}

// Rows of one time stay together, so that no instant is on both sides.
void Split::hold_out_by_time(const Table& table, const Column& time, int64_t held) {
  auto times = tensor::large_vector<int64_t>(table.rows());
  for (int64_t row = 0; row < table.rows(); ++row) times[row] = time_at(table, time, row);
  const auto first = times.end() - held;
  std::ranges::nth_element(times, first);
  for (int64_t row = 0; row < table.rows(); ++row) {
    if (time_at(table, time, row) >= *first) uses_[row] = Use::validation;
  }
}

void Split::leave_out_rows(const Groups& groups, int64_t count) {
  if (count == 0) return;
  std::vector<int64_t> left(groups.count(), count);
  for (int64_t row = std::ssize(uses_) - 1; row >= 0; --row) {
    if (uses_[row] == Use::training && left[groups.of(row)]-- > 0) uses_[row] = Use::gap;
  }
}

// A row stays if a target that looks `length` ahead of it ends before validation begins.
void Split::leave_out_time(const Table& table, const Column& time,
                           std::chrono::nanoseconds length) {
  std::optional<int64_t> start;
  int64_t end = INT64_MIN;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const int64_t now = time_at(table, time, row);
    end = std::max(end, now + 1);
    if (uses_[row] == Use::validation) start = std::min(now, start.value_or(now));
  }
  const auto boundary = static_cast<uint64_t>(start.value_or(end));
  const auto ticks = static_cast<uint64_t>(length.count() / tick_length(time.type));
  for (int64_t row = 0; row < table.rows(); ++row) {
    const uint64_t before = boundary - static_cast<uint64_t>(time_at(table, time, row));
    if (uses_[row] == Use::training && before <= ticks) uses_[row] = Use::gap;
  }
}

}  // namespace kiln::data
