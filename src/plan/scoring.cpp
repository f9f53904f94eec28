#include "plan/scoring.h"

#include "encoding/cells.h"
#include "encoding/outputs.h"
#include "plan/batch.h"
#include "plan/replay.h"

namespace kiln::plan {
namespace {

using data::RowState;
using runtime::ScratchVector;

bool needs_lock(const Network& network) { return network.is_stateful || network.runs_alone; }

bool are_all_known(const Port& port, const float* values, int64_t count) {
  if (port.is_index) {
    const auto* indices = reinterpret_cast<const int32_t*>(values);
    return std::find(indices, indices + count, Scoring::null_index) == indices + count;
  }
  float flaws = 0;  // x * 0 is zero unless x is null or infinite
#pragma omp simd reduction(+ : flaws)
  for (int64_t i = 0; i < count; ++i) flaws += values[i] * 0;
  return flaws == 0;
}

}  // namespace

Scoring::Scoring(Plan& plan, bool advances)
    : locked_(plan),
      held_(needs_lock(*locked_.setup->network) ? nullptr : locked_.setup),
      setup_(*locked_.setup),
      network_(*setup_.network),
      advances_(advances) {
  if (held_) locked_.lock.unlock();
  if (network_.runs_alone) alone_ = std::unique_lock(network_.alone);
}

void Scoring::begin(int64_t count) {
  if (!network_.is_stateful) return;
  // A single row is checked before anything changes, so it needs no rollback.
  const bool undoes = !advances_ || count > 1 || network_.executable.can_fail();
  transaction_.emplace(locked_.state.streams, network_.group_sizes, undoes);
  if (setup_.options.leap) clock_ = locked_.state.clock;
}

Streams::Transaction& Scoring::transaction() {
  if (!transaction_) fail("the plan keeps no state");
  return *transaction_;
}

bool Scoring::commit() {
  if (held_) locked_.lock.lock();
  State& state = locked_.state;
  if (!first_key_types_.empty()) state.key_types = std::move(first_key_types_);
  if (transaction_) transaction_->commit();
  if (clock_) state.clock = *clock_;
  state.counts += counts_;
  return locked_.setup.get() == &setup_;
}

void Scoring::enqueue_for_prepare(Group* group) {
  if (group && network_.executable.can_prepare()) locked_.state.streams.enqueue(*group);
}

// `found` is null for a new group.
Group* Scoring::admit(const GroupKey& key, Group* found, FunctionRef<void()> run_batch) {
  Streams& streams = locked_.state.streams;
  if (found) {
    if (found->is_stale) replay_history(network_, streams, *found);
    transaction().change(*found);
    return found;
  }
  // The new group is made first, since that may be refused.
  Group& fresh = transaction().add(key);
  if (streams.size() > setup_.options.max_groups.value_or(INT64_MAX)) {
    run_batch();
    transaction().forget(*streams.idlest());
    ++counts_.forgotten;
  }
  return &fresh;
}

void Scoring::score_arrays(int64_t count, FunctionRef<void(int64_t, size_t, float*)> read,
                           FunctionRef<void(size_t, const float*)> write) {
  begin(count);
  Batch batch(network_, count);
  const std::vector<Port>& ports = network_.interface.inputs;
  const std::vector<runtime::Slot>& slots = network_.executable.inputs();
  const size_t outputs = network_.interface.outputs.size();
  const auto take = [&](int64_t, int64_t batch_index) {
    ++(batch.output(0, batch_index) ? counts_.scored : counts_.early);
    for (size_t port = 0; port < outputs; ++port) write(port, batch.output(port, batch_index));
  };
  std::optional<ScratchVector<data::Column>> kept;
  if (transaction_) kept.emplace(ports.size());
  // A null would stay in carried state for ever, so its input is always skipped.
  const bool skips = setup_.skips || network_.carries;
  for (int64_t i = 0; i < count; ++i) {
    Group* group = transaction_ ? locked_.state.streams.find({}) : nullptr;
    if (group && group->is_stale) replay_history(network_, locked_.state.streams, *group);
    batch.make_room(group, take);
    bool is_skipped = false;
    for (size_t port = 0; port < ports.size(); ++port) {
      read(i, port, batch.input(port));
      is_skipped |= skips && !are_all_known(ports[port], batch.input(port), slots[port].count);
    }
    if (is_skipped) {
      batch.run(take);
      for (size_t port = 0; port < outputs; ++port) write(port, nullptr);
      ++counts_.nulls;
      continue;
    }
    if (kept) {
      group = admit({}, group, [] {});
      for (size_t port = 0; port < ports.size(); ++port) {
        data::Column& column = kept->data()[port];
        column.type = network_.history.layout().columns[port].type;
        column.items = batch.input(port);
        column.width = slots[port].count;
      }
      transaction().keep_row(network_.history, {kept->data(), 0, i}, *group);
      enqueue_for_prepare(group);
    }
    batch.add(i, group, take);
  }
  batch.run(take);
  if (advances_) commit();
}

Timing Scoring::timing_of(Row row, Time now, const Group* group) {
  const std::optional<Time> previous = group ? group->time : std::nullopt;
  const RowEncoder& encoder = *network_.encoder;
  if (previous && previous->type != now.type) encoder.check_comparable(*previous, now);
  const std::optional<Leap>& leap = setup_.options.leap;
  const Timing timing = clock_ && leap ? clock_->judge(now, previous, *leap)
                        : previous && now.ticks < previous->ticks ? Timing::backwards
                                                                  : Timing::in_order;
  if (setup_.skips) return timing;
  if (timing == Timing::backwards) encoder.refuse_earlier_time(row);
  if (timing == Timing::leaps) {
    fail("column `", encoder.time_name(), " is further ahead at row ", row.position,
         " than leap allows");
  }
  return timing;
}

Group* Scoring::group_for(Row row, FunctionRef<void()> run_batch) {
  const RowEncoder& encoder = *network_.encoder;
  const GroupKey key = encoder.group_of(row);
  KeyTypes& known_types = locked_.state.key_types;
  encoder.check_key_types(row, known_types.empty() ? first_key_types_ : known_types);
  const std::optional<Time> time = encoder.time_of(row, /*allows_nulls=*/setup_.skips);
  if (setup_.skips && ((encoder.time_name() && !time) || encoder.has_null_key(row))) {
    ++counts_.nulls;
    return nullptr;
  }
  Group* group = locked_.state.streams.find(key);
  const Timing timing = time ? timing_of(row, *time, group) : Timing::in_order;
  if (timing == Timing::backwards || timing == Timing::leaps) {
    ++(timing == Timing::leaps ? counts_.leaps : counts_.late);
    return nullptr;
  }
  if (timing == Timing::restarts_group) {
    run_batch();
    transaction().forget(*std::exchange(group, nullptr));
    ++counts_.forgotten;
  }
  group = admit(key, group, run_batch);
  if (time) group->time = time;
  return group;
}

void Scoring::score_rows(int64_t count, FunctionRef<Row(int64_t)> row_at, double* results,
                         FunctionRef<void()> deliver) {
  begin(count);
  const RowEncoder& encoder = *network_.encoder;
  const data::Encoding& encoding = *network_.encoding;
  const int64_t outputs = network_.executable.outputs()[0].count, width = network_.result_width;
  const size_t drift_sums = advances_ ? setup_.drift_sums : 0;
  // The drift of several rows is summed apart from the plan's, in case a later row fails.
  const size_t own_sums = count > 1 ? drift_sums : 0;
  ScratchVector<double> memory(encoder.observed() + outputs + own_sums);
  double *numbers = memory.data(), *activated = numbers + encoder.observed();
  const std::span sums(activated + outputs, own_sums);
  std::ranges::fill(sums, 0);
  std::fill_n(results, count * width, NAN);

  Batch batch(network_, count);
  const auto take = [&](int64_t position, int64_t batch_index) {
    const float* output = batch.output(0, batch_index);
    ++(output ? counts_.scored : counts_.early);
    if (!output) return;
    double* result = results + position * width;
    double* values = network_.gives_probabilities ? result : activated;
    std::copy_n(output, outputs, values);
    data::activate_row(encoding, values);
    if (!network_.gives_probabilities) data::decide_row(encoding, values, result);
  };
  bool is_any_usable = false;
  for (int64_t i = 0; i < count; ++i) {
    const Row row = row_at(i);
    RowState state = encoder.read(row, numbers, /*allows_nulls=*/setup_.skips);
    const bool is_dropped = state == RowState::null_feature;
    counts_.nulls += is_dropped;
    if (is_dropped && (setup_.skips || !transaction_)) continue;
    Group* group = nullptr;
    if (transaction_) {
      group = group_for(row, [&] { batch.run(take); });
      if (!group || is_dropped) continue;
      transaction().keep_row(network_.history, row, *group);
      state = encoder.fill_and_difference(state, numbers, group->latest.data());
    }
    if (state != RowState::usable) {
      ++counts_.early;
      continue;
    }
    batch.make_room(group, take);
    counts_.unseen += encoder.write(row, numbers, batch.input(0), batch.indices());
    if (!sums.empty()) add_to_drift(encoder, numbers, sums.data());
    is_any_usable = true;
    enqueue_for_prepare(group);
    batch.add(i, group, take);
  }
  batch.run(take);
  deliver();

  if (!advances_ || !commit() || drift_sums == 0 || !is_any_usable) return;
  std::vector<double>& drift = locked_.state.drift;
  if (sums.empty()) return add_to_drift(encoder, numbers, drift.data());
  std::ranges::transform(drift, sums, drift.begin(), std::plus());
}

}  // namespace kiln::plan
