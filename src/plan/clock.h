// Checks each row's time against its group's last time and, with the option `leap`, against the
// plan's. A leap is a jump forward by more than that option allows.
//
// A leap is measured from the last row that the plan accepted, in any group, so that a quiet symbol
// does not leap when it trades again. Neither a real pause nor a bad timestamp may block rows for
// ever. So a leap is accepted once several consecutive rows agree on it, and a group whose last
// time proves to be a leap ahead of the plan is reset.
#pragma once

#include "plan/group.h"
#include "plan/options.h"

namespace kiln::plan {

enum class Timing { in_order, restarts_group, backwards, leaps };

struct Clock {
  static constexpr int64_t rows_to_confirm = 5;

  // `previous` is the group's last time, of a comparable type. Updates the clock.
  Timing judge(Time now, const std::optional<Time>& previous, const Leap& leap);

  std::optional<Time> last;  // the time of the last row accepted
  int64_t rows = 0;          // how many have been accepted
  // How many rows have leapt since `last`, each within a leap of the one before, and the time of
  // the latest of them.
  int64_t leaping_rows = 0, leaping_ticks = 0;
};

}  // namespace kiln::plan
