// Judges each row's time: against its group's last, and with the option `leap` against the plan's.
//
// A leap is measured from the last row that the plan took, of any group, so that a quiet symbol
// does not leap when it trades again. Neither a real pause nor a false time may block rows for
// good. So a leap that several rows in succession agree on is taken, and a group that is found to
// be ahead of the plan by a leap starts again.
#pragma once

#include "plan/group.h"
#include "plan/options.h"

namespace kiln::plan {

enum class Timing { in_order, restarts_group, backwards, leaps };

struct Clock {
  static constexpr int64_t rows_to_confirm = 5;

  // `previous` is the group's last time, whose type must be comparable. Moves the clock on.
  Timing judge(Time now, const std::optional<Time>& previous, const Leap& leap);

  std::optional<Time> last;  // of the last row taken
  int64_t rows = 0;          // that have been taken
  // The rows that have leapt since then, each within a leap of the one before, and the last's time.
  int64_t leaping_rows = 0, leaping_ticks = 0;
};

}  // namespace kiln::plan
