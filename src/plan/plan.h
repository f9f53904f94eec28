// A frozen network, ready to score rows, with what it remembers of them. Any number of threads may
// use one: if it has state, they take turns, and a call that fails leaves it as it was.
#pragma once

#include <chrono>

#include "plan/clock.h"
#include "plan/drift.h"
#include "plan/network.h"

namespace kiln::plan {

// What a swap replaces.
struct Setup {
  // Fails if the options do not suit the network.
  Setup(NetworkPointer network, Options options);

  NetworkPointer network;
  Options options;
  bool skips;
  size_t drift_sums;  // 0 unless drift is measured
  // With the option `columns`: where each of RowEncoder::names is among those.
  std::vector<int64_t> column_places;
};

using SetupPointer = std::shared_ptr<const Setup>;

// Every row that a plan is given counts in one of the first five.
struct Counts {
  int64_t skipped() const { return nulls + late + leaps; }
  void operator+=(const Counts& more);

  int64_t scored = 0;
  int64_t early = 0;  // had too few rows before them in their group
  int64_t nulls = 0, late = 0, leaps = 0;
  int64_t unseen = 0;     // rows that went through the network with a category unknown to it
  int64_t forgotten = 0;  // groups, for the limit on them or for a false time
  int64_t swaps = 0;
};

struct State {
  Streams streams;
  // As the first row had them. A key holds only bits, which mean another thing in another type.
  KeyTypes key_types;
  Clock clock;
  Counts counts;
  std::vector<double> drift;  // as add_to_drift sums it
};

struct Health {
  Counts counts;
  int64_t groups, waiting, bytes;
  SetupPointer setup;  // which has the fields of `drift`
  std::optional<std::vector<FeatureDrift>> drift;
};

class Plan {
 public:
  Plan(Compiled compiled, Options options, Intern intern);

  // Sole use of the plan.
  struct Turn {
    explicit Turn(Plan& plan) : lock(plan.lock_), setup(plan.setup_), state(plan.state_) {}

    std::unique_lock<TurnLock> lock;
    SetupPointer& setup;
    State& state;
  };

  // As it is now. A swap may replace it at any time.
  SetupPointer setup();
  Health health();

  // Does what can be done of their next ticks, for the groups that have had one. It starts no group
  // once `budget` has passed, and gives the number that still wait.
  int64_t prepare(std::optional<std::chrono::nanoseconds> budget);

  // The clock and the drift start afresh too.
  void forget_all();
  // The keys were made from the columns `by`, which had these types.
  void forget(const std::vector<GroupKey>& groups, const std::vector<std::string>& by,
              const KeyTypes& types);

 private:
  TurnLock lock_;
  SetupPointer setup_;
  State state_;
};

using PlanPointer = std::shared_ptr<Plan>;

}  // namespace kiln::plan
