// One call of `score` or `peek`. The call sees a single setup, even if another thread swaps.
#pragma once

#include "plan/plan.h"

namespace kiln::plan {

class Scoring {
 public:
  // Unless `advances` is set (`score`, not `peek`), the plan is left as it was.
  Scoring(Plan& plan, bool advances);

  const Setup& setup() const { return setup_; }
  const Network& network() const { return network_; }

  // For a plan with no encoding. `read` fills one port of one input, with floats or int32_t indices
  // (`null_index` for a null). `write` receives each port of each result in turn, or a null pointer
  // if the input has no score.
  static constexpr int32_t null_index = INT32_MIN;
  void score_arrays(int64_t count, FunctionRef<void(int64_t, size_t port, float*)> read,
                    FunctionRef<void(size_t port, const float*)> write);

  // For a plan with an encoding. `results` is rows x Network::result_width, with NaN for a row that
  // has no score. `deliver` is called when all are written. If it throws, a call of several rows is
  // rolled back.
  void score_rows(int64_t count, FunctionRef<Row(int64_t)> row_at, double* results,
                  FunctionRef<void()> deliver);

 private:
  void begin(int64_t count);
  Streams::Transaction& transaction();
  // Null if the row is skipped, which is counted. `run_batch` runs the ticks that are pending.
  Group* group_for(Row row, FunctionRef<void()> run_batch);
  Group* admit(const GroupKey& key, Group* found, FunctionRef<void()> run_batch);
  Timing timing_of(Row row, Time now, const Group* group);
  void enqueue_for_prepare(Group* group);
  // Publishes the call's changes, relocking the plan if need be. Returns false if a swap has
  // replaced the setup meanwhile.
  bool commit();

  Plan::Locked locked_;
  // Set if the plan is stateless and thread-safe: the call then unlocks it, and keeps the setup
  // alive.
  const SetupPointer held_;
  const Setup& setup_;
  const Network& network_;
  const bool advances_;
  std::unique_lock<ErrorCheckMutex> alone_;
  std::optional<Streams::Transaction> transaction_;

  // Copied to the plan by `commit`.
  Counts counts_;
  KeyTypes first_key_types_;
  std::optional<Clock> clock_;
};

}  // namespace kiln::plan
