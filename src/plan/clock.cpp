#include "plan/clock.h"

#include <bit>

#include "encoding/cells.h"

namespace kiln::plan {
namespace {

// In the units of Leap::amount.
double time_between(data::Type type, int64_t from, int64_t to) {
  if (data::is_floating(type)) {
    const auto value = [](int64_t ticks) {
      const auto bits = static_cast<uint64_t>(ticks);
      return ticks < 0 ? -std::bit_cast<double>(-bits) : std::bit_cast<double>(bits);
    };
    return value(to) - value(from);
  }
  const auto ticks = static_cast<double>(__extension__ __int128{to} - from);
  return ticks * static_cast<double>(std::max<int64_t>(data::tick_length(type), 1));
}

}  // namespace

Timing Clock::judge(Time now, const std::optional<Time>& previous, const Leap& leap) {
  if (leap.is_span != (data::tick_length(now.type) > 0)) {
    fail("leap must be a ", leap.is_span ? "number" : "timespan", ", since the time is a ",
         data::type_name(now.type));
  }
  if (last && !data::are_comparable_times(last->type, now.type)) *this = {};
  const auto is_leap = [&](int64_t from, int64_t to) {
    return time_between(now.type, from, to) > leap.amount;
  };
  const auto is_near = [&](int64_t other) {
    return !is_leap(other, now.ticks) && !is_leap(now.ticks, other);
  };

  Timing timing = Timing::in_order;
  if (previous && now.ticks < previous->ticks) {
    // Whether the group's last time was a bad timestamp. The plan's very first row was never
    // checked.
    const bool was_false =
        last && is_leap(now.ticks, previous->ticks) &&
        (rows == 1 || (is_near(last->ticks) && is_leap(last->ticks, previous->ticks)));
    if (!was_false) return Timing::backwards;
    timing = Timing::restarts_group;
  } else if ((last || previous) && (!last || is_leap(last->ticks, now.ticks)) &&
             (!previous || is_leap(previous->ticks, now.ticks))) {
    leaping_rows = leaping_rows > 0 && is_near(leaping_ticks) ? leaping_rows + 1 : 1;
    leaping_ticks = now.ticks;
    if (leaping_rows < rows_to_confirm) return Timing::leaps;
  }
  *this = {now, rows + 1};
  return timing;
}

}  // namespace kiln::plan
