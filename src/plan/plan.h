// A frozen network, ready to score rows, with the state that it keeps for each group. Any number of
// threads may use a plan. If it has state, calls are serialised, and a failed call is rolled back.
#pragma once

#include <chrono>

#include "plan/clock.h"
#include "plan/drift.h"
#include "plan/network.h"

namespace kiln::plan {

// A plan's network and options: the part that a swap replaces.
struct Setup {
  // Fails if the options do not suit the network.
  Setup(NetworkPointer network, Options options);

  NetworkPointer network;
  Options options;
  // Whether bad rows are skipped and counted, or else are errors.
  bool skips;
  size_t drift_sums;  // 0 unless drift is measured
  // With the option `columns`: the position in that list of each of RowEncoder::names.
  std::vector<int64_t> column_places;
};

using SetupPointer = std::shared_ptr<const Setup>;

// Every row that a plan is given counts in one of `scored`, `early`, `nulls`, `late` and `leaps`.
struct Counts {
  int64_t skipped() const { return nulls + late + leaps; }
  void operator+=(const Counts& more);

  int64_t scored = 0;
  int64_t early = 0;  // had too few rows before them in their group
  int64_t nulls = 0, late = 0, leaps = 0;
  int64_t unseen = 0;     // rows that went through the network with a category unknown to it
  int64_t forgotten = 0;  // groups dropped for `maxgroups`, or reset after a bad timestamp
  int64_t swaps = 0;
};

struct State {
  Streams streams;
  // The types of the `by` columns in the first row. A key holds raw bits, so later rows must agree.
  KeyTypes key_types;
  Clock clock;
  Counts counts;
  std::vector<double> drift;  // as add_to_drift sums it
};

struct Health {
  Counts counts;
  int64_t groups, waiting, bytes;
  SetupPointer setup;  // keeps alive the fields that `drift` points to
  std::optional<std::vector<FeatureDrift>> drift;
};

class Plan {
 public:
  Plan(Compiled compiled, Options options, Intern intern);

  // Holds the plan's lock, and gives access to what the lock guards.
  struct Locked {
    explicit Locked(Plan& plan) : lock(plan.lock_), setup(plan.setup_), state(plan.state_) {}

    std::unique_lock<ErrorCheckMutex> lock;
    SetupPointer& setup;
    State& state;
  };

  // The current setup. A swap may replace it at any time.
  SetupPointer setup();
  Health health();

  // Runs the prepare phase of the next tick for the groups in the queue. Starts no further group
  // once `budget` has passed, and returns the number still waiting.
  int64_t prepare(std::optional<std::chrono::nanoseconds> budget);

  // Drops every group, and resets the clock and the drift.
  void forget_all();
  // Drops these groups. Their keys were made from the columns `by`, which had these types.
  void forget(const std::vector<GroupKey>& groups, const std::vector<std::string>& by,
              const KeyTypes& types);

 private:
  ErrorCheckMutex lock_;
  SetupPointer setup_;
  State state_;
};

using PlanPointer = std::shared_ptr<Plan>;

}  // namespace kiln::plan
