#include "data/folds.h"

#include <numeric>

#include "tensor/memory.h"

namespace kiln::data {
namespace {

int64_t saturated_sum(int64_t time, int64_t ticks) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(time, ticks, &sum)) return sum;
  return ticks > 0 ? INT64_MAX : INT64_MIN;
}

}  // namespace

void FoldOptions::finish() const {
  if (kfold && (train || test || folds || expanding)) {
    fail("kfold trains on all the other rows, so train, test, folds and expanding have no part");
  }
  if (folds && test) fail("give either test or folds, since each follows from the other");
  if (train && !test && !folds) fail("train needs the option test, or folds");
  for (const auto& span : {train, test}) {
    if (span == Span(std::chrono::nanoseconds(0))) fail("train and test must be above 0");
  }
}

const args::Signature& folds_signature() {
  using args::option;
  using Options = FoldOptions;
  static const args::Signature signature = args::describe<Options>({
      option("time", &Options::time,
             "the column that orders the rows; by default they are in order"),
      option("by", &Options::by, "columns whose groups each lose the rows of gap and embargo"),
      option("train", &Options::train, "the rows or time to train on before each test span")
          .at_least(1),
      option("test", &Options::test, "the rows or time of each test span").at_least(1),
      option("folds", &Options::folds, "in place of test, the number of test spans; by default 5")
          .at_least(1)
          .at_most(Folds::most_folds),
      option("kfold", &Options::kfold, "so many test spans, each trained for on both sides of it")
          .at_least(2)
          .at_most(Folds::most_folds),
      option("expanding", &Options::expanding, "train on all earlier rows, as without train"),
      option("gap", &Options::gap, "the rows or time left out before each test span").at_least(0),
      option("embargo", &Options::embargo, "the rows or time left out after each test span")
          .at_least(0),
  });
  return signature;
}

Folds::Folds(const Table& table, FoldOptions options)
    : options_(std::move(options)),
      order_(tensor::large_vector<int32_t>(table.rows())),
      times_(tensor::large_vector<int64_t>(table.rows())) {
  if (table.rows() == 0) fail("the table has no rows");
  groups_ = Groups(table, {.by = options_.by});
  std::iota(order_.begin(), order_.end(), 0);
  std::iota(times_.begin(), times_.end(), 0);
  if (const auto& name = options_.time) {
    const Column& time = time_column(table, *name);
    time_type_ = time.type;
    for (int64_t row = 0; row < rows(); ++row) times_[row] = time_at(table, time, row);
    if (!std::ranges::is_sorted(times_)) {
      std::ranges::stable_sort(order_, {}, [this](int32_t row) { return times_[row]; });
      std::ranges::sort(times_);
    }
  }
  for (const auto& [span, name] : {std::pair(options_.gap, "gap"), {options_.embargo, "embargo"}}) {
    if (span.index() == 1) ticks_in(std::get<1>(span), name, false);
  }
  options_.kfold ? plan_kfold(*options_.kfold) : plan_forward();
  if (folds_.empty()) {
    fail("no fold has rows both to train and to test on: train, gap or embargo take all ",
         counted(rows(), "row"));
  }
}

int64_t Folds::ticks_in(std::chrono::nanoseconds length, const char* option, bool is_exact) const {
  const int64_t tick = time_type_ ? tick_length(*time_type_) : 0;
  if (tick == 0) {
    fail(option,
         " is a length of time, which needs the option time to name a column of dates or times");
  }
  if (is_exact && length.count() % tick != 0) {
    fail(option, " must be a whole number of the units that the column of times counts in");
  }
  return length.count() / tick;
}

int64_t Folds::first_from(int64_t time) const {
  return std::ranges::lower_bound(times_, time) - times_.begin();
}

int64_t Folds::boundary(int64_t position) const {
  if (position <= 0 || position >= rows()) return std::clamp<int64_t>(position, 0, rows());
  return std::ranges::upper_bound(times_, times_[position - 1]) - times_.begin();
}

Folds::Mark Folds::mark_at(int64_t position) const {
  return {position, position < rows() ? times_[position] : INT64_MAX};
}

Folds::Mark Folds::after(Mark mark, const Span& span, const char* option) const {
  if (const auto* count = std::get_if<int64_t>(&span)) {
    return mark_at(boundary(saturated_sum(mark.position, *count)));
  }
  const int64_t time = saturated_sum(mark.time, ticks_in(std::get<1>(span), option, true));
  return {first_from(time), time};
}

// A fold with no rows on one side, as over a holiday, is left out.
void Folds::add(Fold fold) {
  if (fold.test_first == fold.test_end) return;
  if (count() == most_folds) fail("there would be more than the limit of ", most_folds, " folds");
  const bool is_purged = options_.gap != Span() || options_.embargo != Span();
  const bool has_training = fold.first < fold.test_first || fold.test_end < fold.end;
  if (has_training && (!is_purged || has_training_rows(fold))) folds_.push_back(fold);
}

void Folds::add_forward(Mark start, int64_t test_end) {
  int64_t first = 0;
  if (const auto& train = options_.train; train && !options_.expanding) {
    const auto* count = std::get_if<int64_t>(&*train);
    first =
        count
            ? first_from(times_[std::max<int64_t>(start.position - *count, 0)])
            : first_from(saturated_sum(start.time, -ticks_in(std::get<1>(*train), "train", true)));
  }
  add({first, start.position, test_end, test_end});
}

void Folds::plan_forward() {
  constexpr int64_t usual_folds = 5;
  const int64_t count = options_.folds.value_or(usual_folds);
  const Span lead =
      options_.train.value_or(options_.test.value_or(rows() - count * (rows() / (count + 1))));
  Mark start = mark_at(0);
  // Spans of whole days run from midnight, and not from the time of the first row.
  const auto* length = std::get_if<std::chrono::nanoseconds>(&lead);
  if (length && time_type_ && has_date(*time_type_) &&
      *length % std::chrono::days(1) == length->zero()) {
    const int64_t day = tick_length(Type::date) / tick_length(*time_type_);
    start.time = saturated_sum(start.time, -((start.time % day + day) % day));
  }
  start = after(start, lead, options_.train ? "train" : "test");
  const int64_t first_tested = start.position;
  for (int64_t fold = 1; start.position < rows(); ++fold) {
    const auto& test = options_.test;
    if (test && test->index() == 1) {
      // Whole spans that have no row are passed over at once.
      const auto ticks = static_cast<uint64_t>(ticks_in(std::get<1>(*test), "test", true));
      const uint64_t empty = static_cast<uint64_t>(times_[start.position]) - start.time;
      start.time = times_[start.position] - static_cast<int64_t>(empty % ticks);
    }
    const Mark end = test
                         ? after(start, *test, "test")
                         : mark_at(boundary(first_tested + (rows() - first_tested) * fold / count));
    add_forward(start, end.position);
    start = end;
  }
}

void Folds::plan_kfold(int64_t count) {
  // As in scikit-learn, the first folds take the rows that are left over.
  const auto edge = [&](int64_t fold) {
    return boundary(rows() / count * fold + std::min(fold, rows() % count));
  };
  for (int64_t fold = 0; fold < count; ++fold) add({0, edge(fold), edge(fold + 1), rows()});
}

void Folds::each_kept(const Span& span, int64_t edge, int64_t last,
                      c10::function_ref<bool(int64_t)> visit) const {
  const int64_t step = last < edge ? -1 : 1;
  const auto* count = std::get_if<int64_t>(&span);
  const auto ticks = static_cast<uint64_t>(count ? 0 : ticks_in(std::get<1>(span), "gap", false));
  // For each group: how many rows have been skipped, and the time of the last one skipped.
  std::vector<std::pair<int64_t, int64_t>> gone(count ? groups_.count() : 0, {0, times_[edge]});
  for (int64_t position = edge + step; position != last + step; position += step) {
    const int64_t time = times_[position];
    if (!count) {
      const uint64_t distance =
          static_cast<uint64_t>(std::max(time, times_[edge])) - std::min(time, times_[edge]);
      if (distance <= ticks) continue;
    } else if (auto& [rows, latest] = gone[groups_.of(order_[position])];
               rows < *count || time == latest) {
      ++rows;
      latest = time;
      continue;
    }
    if (!visit(position)) return;
  }
}

void Folds::each_training_position(const Fold& fold, c10::function_ref<bool(int64_t)> visit) const {
  if (fold.first < fold.test_first) each_kept(options_.gap, fold.test_first, fold.first, visit);
  if (fold.test_end < fold.end) each_kept(options_.embargo, fold.test_end - 1, fold.end - 1, visit);
}

bool Folds::has_training_rows(const Fold& fold) const {
  bool has_any = false;
  each_training_position(fold, [&](int64_t) { return !(has_any = true); });
  return has_any;
}

std::vector<int32_t> Folds::training_rows(int64_t fold) const {
  std::vector<int32_t> rows;
  each_training_position(folds_[fold], [&](int64_t position) {
    rows.push_back(order_[position]);
    return true;
  });
  std::ranges::sort(rows);
  return rows;
}

std::vector<int32_t> Folds::rows_between(int64_t first, int64_t end) const {
  std::vector<int32_t> rows(order_.begin() + first, order_.begin() + end);
  if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
  return rows;
}

std::vector<int32_t> Folds::test_rows(int64_t fold) const {
  return rows_between(folds_[fold].test_first, folds_[fold].test_end);
}

std::vector<int32_t> Folds::rows_through(int64_t fold) const {
  return rows_between(0, folds_[fold].test_end);
}

std::pair<int32_t, int32_t> Folds::training_span(int64_t fold) const {
  int64_t first = rows(), last = 0;
  each_training_position(folds_[fold], [&](int64_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
    return true;
  });
  return {order_[first], order_[last]};
}

std::pair<int32_t, int32_t> Folds::test_span(int64_t fold) const {
  return {order_[folds_[fold].test_first], order_[folds_[fold].test_end - 1]};
}

double Folds::most_rows() const {
  double total = 0;
  for (const Fold& fold : folds_) total += static_cast<double>(fold.end - fold.first);
  return total;
}

}  // namespace kiln::data
