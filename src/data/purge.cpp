#include "data/purge.h"

#include <c10/util/Exception.h>
#include <c10/util/flat_hash_map.h>

#include <ranges>

#include "base/hash.h"

namespace kiln::data {
namespace {

// The `time` column of one table after another, which must all count in the same units.
class Clock {
 public:
  explicit Clock(std::string name) : name_(std::move(name)) {}

  const Column& column_in(const Table& table) const {
    const Column& time = time_column(table, name_);
    if (!type_) type_ = time.type;
    if (are_comparable_times(*type_, time.type)) return time;
    fail("gap compares times, and ", table.name_of(name_), " holds ", type_name(time.type),
         "s where other rows have ", type_name(*type_), "s");
  }

  // Calls `visit` with each row that has this use, and its time.
  template <class Visit>
  void each_time(const SplitTable& source, Use use, Visit visit) const {
    const Table& table = *source.table;
    if (table.rows() == 0) return;
    const Column& time = column_in(table);
    for (int64_t row = 0; row < table.rows(); ++row) {
      if (source.split.of(row) == use) visit(row, time_at(table, time, row));
    }
  }

  const std::string& name() const { return name_; }
  // Whether the times seen so far may start again each day.
  bool may_restart() const { return type_ && !has_date(*type_) && type_ != Type::month; }

 private:
  std::string name_;
  mutable std::optional<Type> type_;
};

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

// The first or the last table that has training rows, and its index. Null if there is none.
std::pair<std::shared_ptr<const SplitTable>, int64_t> outer_table(const SplitTables& tables,
                                                                  bool is_last) {
  for (int64_t i = 0; i < tables.count; ++i) {
    const int64_t index = is_last ? tables.count - 1 - i : i;
    auto table = tables.read(index);
    if (table->split.count(Use::training) > 0) return {std::move(table), index};
  }
  return {};
}

// A time of day has no date. If the validation times span most of the training times in both the
// first and the last training table, the validation rows are taken to be from another day.
bool is_another_day(const Clock& clock, const SplitTables& training, int64_t start, int64_t end) {
  if (!clock.may_restart()) return false;
  for (const bool is_last : {false, true}) {
    const auto table = outer_table(training, is_last).first;
    if (!table) return false;
    int64_t within = 0;
    clock.each_time(*table, Use::training,
                    [&](int64_t, int64_t time) { within += start <= time && time <= end; });
    if (2 * within <= table->split.count(Use::training)) return false;
  }
  TORCH_WARN("`", clock.name(), " has no date, and the validation rows span the training rows' ",
             "times, so gap takes them to be of a later day and leaves out the last training ",
             "rows; with timestamps it need not guess");
  return true;
}

[[noreturn]] void refuse_time_gap() {
  fail("a gap that is a length of time needs the option time to name a column of dates or times");
}

// Leaves out a row of any group if a validation row comes at its time, or at most `length` later.
class TimePurge final : public Purge {
 public:
  TimePurge(const std::string& column, std::chrono::nanoseconds length, const SplitTables& training,
            const SplitTables& validation)
      : clock_(column), length_(length) {
    for (int64_t i = 0; i < validation.count; ++i) {
      clock_.each_time(*validation.read(i), Use::validation, [&](int64_t, int64_t time) {
        if (times_.empty() || times_.back() != time) times_.push_back(time);
      });
    }
    sort_distinct(times_);
    if (times_.empty() || !is_another_day(clock_, training, times_.front(), times_.back())) return;
    const auto [last, index] = outer_table(training, true);
    int64_t end = INT64_MIN;
    if (last) {
      clock_.each_time(*last, Use::training,
                       [&](int64_t, int64_t time) { end = std::max(end, time + 1); });
    }
    times_ = {end};
    only_table_ = index;
  }

  void apply(int64_t index, SplitTable& training) const override {
    if (training.table->rows() == 0) return;
    const int64_t tick = tick_length(clock_.column_in(*training.table).type);
    if (tick == 0) refuse_time_gap();
    if (times_.empty() || only_table_.value_or(index) != index) return;
    const auto ticks = static_cast<uint64_t>(length_.count() / tick);
    clock_.each_time(training, Use::training, [&](int64_t row, int64_t time) {
      const auto next = time <= times_[0] ? times_.begin() : std::ranges::lower_bound(times_, time);
      if (next == times_.end()) return;
      if (static_cast<uint64_t>(*next) - static_cast<uint64_t>(time) > ticks) return;
      training.split.set(row, Use::gap);
    });
  }

 private:
  Clock clock_;
  std::chrono::nanoseconds length_;
  std::vector<int64_t> times_;  // of the validation rows, in order
  std::optional<int64_t> only_table_;
};

// Leaves out a group's rows that have the time of one of its validation rows, and the `count` rows
// before each. A group with no validation row loses its `count` rows before the earliest validation
// row of any group. With no `time`, the validation rows are taken to follow all the training rows.
class RowPurge final : public Purge {
 public:
  RowPurge(const Roles& roles, int64_t count, const SplitTables& training,
           const SplitTables& validation)
      : by_(roles.by), count_(count), rows_(training.count) {
    if (roles.time) read_validation(clock_.emplace(*roles.time), training, validation);
    for (int64_t i = 0; i < training.count; ++i) {
      add_candidates(i, *training.read(i));
      keep_latest_candidates();
    }
    for (const Candidate& each : candidates_) rows_[each.table].push_back(each.row);
    candidates_ = {};
    groups_ = {};
    times_ = {};
  }

  void apply(int64_t index, SplitTable& training) const override {
    for (const int32_t row : rows_[index]) {
      // A chunk's function need not give the same rows twice.
      if (row >= training.table->rows() || training.split.of(row) != Use::training) continue;
      training.split.set(row, Use::gap);
    }
  }

 private:
  // A training row among the last of its group, in its own table, before a validation time.
  struct Candidate {
    int32_t group;
    int64_t before, time, table;
    int32_t row;

    std::strong_ordering operator<=>(const Candidate&) const = default;
  };

  // The validation times on either side of a row, and how many more rows between them to purge.
  struct Stretch {
    int64_t after = INT64_MAX;
    std::optional<int64_t> before;
    int64_t left = 0;
  };

  // For each of a table's groups, a number that is the same in every table.
  std::vector<int32_t> shared_groups(const SplitTable& source) {
    std::vector<int32_t> shared(source.groups.count(), -1);
    for (int64_t row = 0; row < source.table->rows(); ++row) {
      int32_t& group = shared[source.groups.of(row)];
      if (group >= 0) continue;
      GroupKey key;
      for (const std::string& name : by_) add_to_key(key, source.table->column(name), row);
      group = groups_.emplace(std::move(key), static_cast<int32_t>(groups_.size())).first->second;
    }
    return shared;
  }

  void read_validation(const Clock& clock, const SplitTables& training,
                       const SplitTables& validation) {
    int64_t end = INT64_MIN;
    for (int64_t i = 0; i < validation.count; ++i) {
      const auto source = validation.read(i);
      const std::vector<int32_t> shared = shared_groups(*source);
      clock.each_time(*source, Use::validation, [&](int64_t row, int64_t time) {
        times_.emplace_back(shared[source->groups.of(row)], time);
        start_ = std::min(start_, time);
        end = std::max(end, time);
      });
    }
    sort_distinct(times_);
    if (!times_.empty() && !is_another_day(clock, training, start_, end)) return;
    clock_.reset();
    times_.clear();
    start_ = INT64_MAX;
  }

  Stretch stretch_at(int32_t group, int64_t time) const {
    const auto own = std::ranges::equal_range(times_, group, {}, &GroupTime::first);
    if (own.empty()) {
      return time < start_ ? Stretch{INT64_MIN, start_, count_} : Stretch{start_ - 1};
    }
    const auto next = std::ranges::lower_bound(own, time, {}, &GroupTime::second);
    return {next == own.begin() ? INT64_MIN : next[-1].second,
            next == own.end() ? std::nullopt : std::optional(next->second), count_};
  }

  // A group's rows are in order of time, so its latest come first here.
  void add_candidates(int64_t index, const SplitTable& source) {
    const Table& table = *source.table;
    if (table.rows() == 0) return;
    const Column* times = clock_ ? &clock_->column_in(table) : nullptr;
    const std::vector<int32_t> shared = shared_groups(source);
    std::vector<Stretch> stretches(shared.size());
    for (auto row = static_cast<int32_t>(table.rows() - 1); row >= 0; --row) {
      if (source.split.of(row) != Use::training) continue;
      const int32_t own = source.groups.of(row);
      const int64_t time = times ? time_at(table, *times, row) : 0;
      Stretch& stretch = stretches[own];
      if (time <= stretch.after) stretch = stretch_at(shared[own], time);
      if (!stretch.before) continue;
      if (time == *stretch.before) {
        rows_[index].push_back(row);
      } else if (stretch.left-- > 0) {
        candidates_.push_back({shared[own], *stretch.before, time, index, row});
      }
    }
  }

  void keep_latest_candidates() {
    std::ranges::sort(candidates_);
    size_t kept = 0;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      const Candidate own = candidates_[i];
      const size_t later = i + static_cast<size_t>(count_);
      const bool is_displaced = later < candidates_.size() &&
                                candidates_[later].group == own.group &&
                                candidates_[later].before == own.before;
      if (!is_displaced) candidates_[kept++] = own;
    }
    candidates_.resize(kept);
  }

  using GroupTime = std::pair<int32_t, int64_t>;

  std::vector<std::string> by_;
  int64_t count_;
  std::vector<std::vector<int32_t>> rows_;  // to leave out, by table
  // The remaining members serve only to compute `rows_`.
  std::optional<Clock> clock_;
  ska::flat_hash_map<GroupKey, int32_t, DataHash> groups_;
  std::vector<GroupTime> times_;  // of the validation rows, in order
  int64_t start_ = INT64_MAX;     // the earliest of them
  std::vector<Candidate> candidates_;
};

}  // namespace

std::unique_ptr<const Purge> plan_purge(const Roles& roles, Gap gap, const SplitTables& training,
                                        const SplitTables& validation) {
  if (const auto* count = std::get_if<int64_t>(&gap)) {
    return std::make_unique<RowPurge>(roles, *count, training, validation);
  }
  if (!roles.time) refuse_time_gap();
  return std::make_unique<TimePurge>(*roles.time, std::get<std::chrono::nanoseconds>(gap), training,
                                     validation);
}

}  // namespace kiln::data
