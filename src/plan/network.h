// The immutable part of a plan: its executable and its row encoder. After a swap, two plans share
// one Network.
#pragma once

#include "plan/compiled.h"
#include "plan/row_encoder.h"
#include "plan/streams.h"
#include "plan/turn_lock.h"

namespace kiln::plan {

inline constexpr int64_t most_in_batch = 64;

struct Network : Compiled {
  Network(Compiled compiled, Intern intern);

  std::vector<runtime::StepReport> explain() const;

  const Intern intern;
  const bool is_stateful;
  const bool leaves_gaps;                           // as its encoding says
  const std::unique_ptr<const RowEncoder> encoder;  // null without an encoding
  const RowHistory history;
  const GroupSizes group_sizes;
  const int64_t largest_batch;
  // With an encoding: the numbers in a row's result, as train::predict gives it.
  const int64_t result_width;
  // Held while the steps run, if `runs_alone` is set.
  mutable ErrorCheckMutex alone;
};

using NetworkPointer = std::shared_ptr<const Network>;

}  // namespace kiln::plan
