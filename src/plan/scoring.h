// One call of `score` or `peek`. No swap changes its plan's setup while it lasts.
#pragma once

#include "plan/plan.h"

namespace kiln::plan {

class Scoring {
 public:
  // Unless it `advances`, it leaves the plan as it was.
  Scoring(Plan& plan, bool advances);

  const Setup& setup() const { return setup_; }
  const Network& network() const { return network_; }

  // Without an encoding. `read` writes one port of an input, as floats or as int32_t indices, with
  // `null_index` for a null one. `write` is given each port of each result in turn, which is null
  // until the window has filled.
  static constexpr int32_t null_index = INT32_MIN;
  void score_arrays(int64_t count, FunctionRef<void(int64_t, size_t port, float*)> read,
                    FunctionRef<void(size_t port, const float*)> write);

  // With an encoding. `results` is row x Network::result_width, and has NaN for a row with no
  // score. `deliver` is called once they are all there. If it throws, several rows are undone.
  void score_rows(int64_t count, FunctionRef<Row(int64_t)> row_at, double* results,
                  FunctionRef<void()> deliver);

 private:
  void begin(int64_t count);
  // Gives null if the row is to be skipped, and counts it. `run_batch` runs the ticks that wait.
  Group* group_for(Row row, FunctionRef<void()> run_batch);
  Group* admit(const GroupKey& key, Group* found, FunctionRef<void()> run_batch);
  Timing timing_of(Row row, Time now, const Group* group);
  void await_preparing(Group* group);
  // Takes the plan's lock again, if it was given up. Says whether the setup is still the plan's.
  bool commit();

  Plan::Turn turn_;
  // A plan that needs no turns gives up the lock, and so holds its setup.
  const SetupPointer held_;
  const Setup& setup_;
  const Network& network_;
  const bool advances_;
  std::unique_lock<TurnLock> alone_;
  std::optional<Streams::Transaction> transaction_;

  // What the plan is given on success.
  Counts counts_;
  KeyTypes first_key_types_;
  std::optional<Clock> clock_;
};

}  // namespace kiln::plan
