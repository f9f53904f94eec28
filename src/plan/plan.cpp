#include "plan/plan.h"

#include "plan/batch.h"
#include "plan/replay.h"

namespace kiln::plan {
namespace {

std::vector<int64_t> places_among(const std::vector<std::string>& columns, const Network& network) {
  std::vector<const char*> symbols;
  symbols.reserve(columns.size());
  for (const std::string& name : columns) symbols.push_back(network.intern(name.c_str()));
  const SymbolIndex index(symbols);
  for (int32_t place = 0; const char* name : symbols) {
    if (index.position_of(name) != place++) fail("columns lists `", name, " twice");
  }
  std::vector<int64_t> places;
  for (const char* name : network.encoder->names()) {
    places.push_back(index.position_of(name));
    if (places.back() < 0) fail("the model needs column `", name, ", which is not in columns");
  }
  return places;
}

}  // namespace

Setup::Setup(NetworkPointer given_network, Options given_options)
    : network(std::move(given_network)),
      options(std::move(given_options)),
      skips(options.skips_bad_rows.value_or(false)),
      drift_sums(0) {
  const bool measures_drift = options.measures_drift.value_or(false);
  if (!network->encoding && (options.columns || measures_drift)) {
    fail(measures_drift ? "drift" : "columns", " needs a model that was fitted to a table");
  }
  if (options.leap && !(network->encoding && network->encoding->roles.time)) {
    fail("leap needs a model that was fitted with the option time");
  }
  if (options.leap && !(options.leap->amount > 0)) fail("leap must be above 0");
  if (options.max_groups.value_or(1) < 1) fail("maxgroups must be at least 1");
  if (options.columns) column_places = places_among(*options.columns, *network);
  if (measures_drift) drift_sums = sums_per_number * network->encoder->observed();
}

void Counts::operator+=(const Counts& more) {
  scored += more.scored;
  early += more.early;
  nulls += more.nulls;
  late += more.late;
  leaps += more.leaps;
  unseen += more.unseen;
  forgotten += more.forgotten;
}

Plan::Plan(Compiled compiled, Options options, Intern intern)
    : setup_(std::make_shared<Setup>(std::make_shared<Network>(std::move(compiled), intern),
                                     std::move(options))) {
  state_.drift.resize(setup_->drift_sums);
}

SetupPointer Plan::setup() {
  if (lock_.is_held_by_this_thread()) return setup_;  // called from a callback
  return Locked(*this).setup;
}

Health Plan::health() {
  const Locked locked(*this);
  const Network& network = *setup_->network;
  const int64_t groups = state_.streams.size();
  Health health{state_.counts, groups, state_.streams.waiting(),
                groups * network.group_sizes.bytes(), setup_};
  if (setup_->drift_sums > 0) {
    health.drift = drift_of(*network.encoding, *network.encoder, state_.drift);
  }
  return health;
}

int64_t Plan::prepare(std::optional<std::chrono::nanoseconds> budget) {
  using Timer = std::chrono::steady_clock;
  const Timer::time_point start = budget ? Timer::now() : Timer::time_point();
  const auto has_time = [&] { return !budget || Timer::now() - start < *budget; };
  const Locked locked(*this);
  Streams& streams = state_.streams;
  if (streams.waiting() == 0) return 0;
  const Network& network = *setup_->network;
  std::unique_lock alone(network.alone, std::defer_lock);
  if (network.runs_alone) alone.lock();
  Batch batch(network, 1);
  while (streams.waiting() > 0 && has_time()) {
    Group& group = *streams.next_to_prepare();
    if (group.is_stale) replay_history(network, streams, group);
    if (group.is_waiting) batch.prepare(group);
    streams.dequeue(group);
  }
  if (has_time()) network.executable.fetch_answer_weights();
  return streams.waiting();
}

void Plan::forget_all() {
  const Locked locked(*this);
  state_ = {.counts = state_.counts, .drift = std::vector<double>(setup_->drift_sums)};
}

void Plan::forget(const std::vector<GroupKey>& groups, const std::vector<std::string>& by,
                  const KeyTypes& types) {
  const Locked locked(*this);
  const data::EncodingPointer& encoding = setup_->network->encoding;
  if (encoding->roles.by != by) return;  // a swap came in between, and kept no group
  for (size_t place = 0; !groups.empty() && place < state_.key_types.size(); ++place) {
    check_key_type(by[place], state_.key_types[place], types[place]);
  }
  for (const GroupKey& key : groups) {
    if (Group* group = state_.streams.find(key)) state_.streams.forget(*group);
  }
}

}  // namespace kiln::plan
