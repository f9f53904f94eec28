#include "api/tables/folded_data.h"

#include "data/picked_rows.h"
#include "io/progress.h"
#include "k/workspace.h"
#include "score_api/predictions.h"
#include "score_api/q_table.h"
#include "tensor/memory.h"
#include "train/distributed/tasks.h"
#include "train/fit/predict.h"
#include "train/inspect/evaluation.h"

namespace kiln::api {
namespace {

Value longs_of(const std::vector<int32_t>& rows) {
  return k::integers(std::vector<int64_t>(rows.begin(), rows.end()));
}

// Keys that are dates or times order the chunks, and any others are in order as they are.
data::Folds folds_of(Call& call, View given,
                     const std::variant<data::TablePointer, data::Chunks>& data,
                     data::FoldOptions options) {
  if (const auto* table = std::get_if<data::TablePointer>(&data))
    return {**table, std::move(options)};
  const View keys = given.child(1);
  if (keys.raw()->n == 0) fail("there are no keys");
  const bool are_times = keys.type() >= k::type::timestamp && keys.type() <= k::type::time;
  const auto is_length = [](const std::optional<data::Span>& span) {
    return span && span->index() == 1;
  };
  if (!are_times && (is_length(options.train) || is_length(options.test) ||
                     is_length(options.gap) || is_length(options.embargo))) {
    fail(
        "folds of chunks are made of whole keys, so a length of time needs keys that are dates or "
        "times");
  }
  options.time = are_times ? std::optional("keys") : std::nullopt;
  options.by.clear();
  // A row may lie anywhere in its key's day, so a gap or an embargo is rounded up to whole days.
  const int64_t tick = are_times ? data::tick_length(static_cast<data::Type>(keys.type())) : 0;
  for (data::Span* span : {&options.gap, &options.embargo}) {
    auto* length = std::get_if<std::chrono::nanoseconds>(span);
    if (length && tick > 0 && length->count() < INT64_MAX - tick)
      *length += std::chrono::nanoseconds(tick - 1);
  }
  const Value listed = apply_q("{flip enlist[`keys]!enlist x}", keys);
  return {QTable(call, listed, "the keys"), std::move(options)};
}

// Refuses a copy of so many rows that q's heap could not hold.
void reserve_rows_of(View table, int64_t rows) {
  if (table.is_dictionary()) {
    reserve_rows_of(table.keys(), rows);
    return reserve_rows_of(table.values(), rows);
  }
  for (const View column : k::Items(k::columns_of(table))) {
    k::reserve_list(column.is_simple_list() ? column.type() : k::type::int64, rows);
  }
}

std::string bytes_of(View value) {
  const Value bytes = k::serialised(value, "sending to the other ranks");
  return {static_cast<const char*>(bytes.view().data()), static_cast<size_t>(bytes.view().count())};
}

Value value_of(const std::string& bytes) {
  const Value list = k::simple_list(k::type::byte, std::ssize(bytes), bytes.data());
  k::reserve_list(k::type::byte, std::ssize(bytes));
  return k::deserialised(list, "receiving from another rank");
}

}  // namespace

std::optional<int64_t> WalkOptions::seed_for(int64_t fold) const {
  if (!seed) return std::nullopt;
  return static_cast<int64_t>(Hasher(*seed).add(fold).result() >> 1);
}

FoldedData::FoldedData(Call& call, View data, data::FoldOptions options)
    : given_(data),
      data_(data_argument(call, data)),
      time_(options.time),
      folds_(folds_of(call, data, data_, std::move(options))) {}

void FoldedData::agree(train::World& world) const {
  world.agree("the folds",
              {counted(count(), "fold"), counted(static_cast<int64_t>(folds_.most_rows()), "row")});
}

Value FoldedData::training_data(int64_t fold) const {
  const Value rows = longs_of(folds_.training_rows(fold));
  if (chunks()) return apply_q("{(x 0;x[1]y)}", given_, rows);
  reserve_rows_of(given_, rows.view().count());
  return apply_q("{$[99h=type x;key[x][y]!value[x]y;x y]}", given_, rows);
}

Value FoldedData::test(const train::Model& model, int64_t fold, const WalkOptions& options) const {
  const data::Encoding& encoding = *train::encoding_of(model);
  train::MetricList metrics = options.metrics;
  if (metrics.all_names().empty()) metrics.names = train::usual_metrics(model);
  train::Scores scores(metrics, encoding);
  Tensors parts{at::empty({0, encoding.prediction_width()}, at::kDouble)};
  std::vector<int64_t> sizes;
  const auto test_on = [&](const data::Table& table, data::Rows rows) {
    sizes.push_back(std::ssize(rows));
    if (rows.empty()) return;
    const train::Evaluation evaluation(model, table, options.icby);
    parts.push_back(evaluation.predict(evaluation.inputs(), rows, scores));
  };
  const std::vector<int32_t> tested = folds_.test_rows(fold);
  if (const data::Chunks* all = chunks()) {
    for (const int32_t key : tested) {
      const data::TablePointer chunk = all->read(key);
      test_on(*chunk, train::all_rows(*chunk));
    }
  } else {
    // Later rows are not even read.
    const std::vector<int32_t> seen =
        encoding.roles.looks_back() ? folds_.rows_through(fold) : tested;
    std::vector<int32_t> positions(tested.size());
    std::ranges::transform(tested, positions.begin(), [&](int32_t row) {
      return static_cast<int32_t>(std::ranges::lower_bound(seen, row) - seen.begin());
    });
    data::PickedRows table(*std::get<data::TablePointer>(data_), seen);
    table.whose = text(" of the rows ", seen.size() > tested.size() ? "up to and in" : "in",
                       " the test span of fold ", fold);
    test_on(table, positions);
  }

  const Tensor values = at::cat(parts);
  k::Dictionary figures;
  figures.add("rows", k::number(static_cast<double>(values.size(0))));
  const std::vector<std::string> names = metrics.all_names();
  for (size_t i = 0; const double figure : scores.finish())
    figures.add(names[i++], k::number(figure));
  k::Dictionary result;
  result.add("predictions",
             columns_to_q(encoding.predicted(), true,
                          {values.const_data_ptr<double>(), static_cast<size_t>(values.numel())},
                          values.size(0)));
  result.add("sizes", k::integers(sizes)).add("figures", std::move(figures).finish());
  return std::move(result).finish();
}

Value FoldedData::times_at(const std::vector<int64_t>& rows) const {
  Value numbers = k::integers(rows);
  if (chunks()) return apply_q("{x[1]y}", given_, numbers);
  return time_ ? apply_q("{(0!x)[y]z}", given_, k::symbol(*time_), numbers) : std::move(numbers);
}

Value FoldedData::spans() const {
  std::array<std::vector<int64_t>, 5> columns;
  for (int64_t fold = 0; fold < count(); ++fold) {
    const auto [first_trained, last_trained] = folds_.training_span(fold);
    const auto [first, last] = folds_.test_span(fold);
    for (size_t i = 0; const int64_t each : {fold, int64_t{first_trained}, int64_t{last_trained},
                                             int64_t{first}, int64_t{last}}) {
      columns[i++].push_back(each);
    }
  }
  k::List values;
  values.add(k::integers(columns[0]));
  for (const auto& rows : std::span(columns).subspan(1)) values.add(times_at(rows));
  return apply_q("{flip`fold`trainstart`trainend`start`end!x}", std::move(values).general());
}

Value FoldedData::row_numbers() const {
  check_fits_in_memory(folds_.most_rows() * sizeof(int64_t), "the folds' row numbers");
  k::Table table({{"train"}, {"test"}});
  for (int64_t fold = 0; fold < count(); ++fold) {
    table.add(longs_of(folds_.training_rows(fold))).add(longs_of(folds_.test_rows(fold)));
  }
  return std::move(table).finish();
}

Value FoldedData::all_predictions(View tests) const {
  // A table's rows count here as chunks of one row.
  const int64_t units = chunks() ? chunks()->count : std::get<data::TablePointer>(data_)->rows();
  std::vector<int64_t> firsts(units, -1), sizes(units, 1);
  k::List parts;
  int64_t predicted = 0;
  for (int64_t fold = 0; const View test : k::Items(tests)) {
    const k::Entries entries(test);
    parts.add(Value::retain(entries.at("predictions")));
    const std::vector<int64_t> own =
        entries.at("sizes").integers().value_or(std::vector<int64_t>());
    for (size_t i = 0; const int32_t unit : folds_.test_rows(fold++)) {
      if (chunks()) sizes[unit] = own.at(i++);
      firsts[unit] = std::exchange(predicted, predicted + sizes[unit]);
    }
  }
  std::vector<int64_t> positions;
  for (int64_t unit = 0; unit < units; ++unit) {
    if (chunks() && firsts[unit] < 0) sizes[unit] = chunks()->read(unit)->rows();
    // An index past the end gives a null of the predictions' type.
    for (int64_t i = 0; i < sizes[unit]; ++i)
      positions.push_back(firsts[unit] < 0 ? predicted : firsts[unit] + i);
  }
  const Value all = std::move(parts).general();
  for (const int64_t rows : {predicted, std::ssize(positions)}) {
    const View first = all.view().child(0);
    first.is_table() ? reserve_rows_of(first, rows) : k::reserve_list(k::type::int64, rows);
  }
  return apply_q("{raze[x]y}", all, k::integers(positions));
}

Value shared_results(train::World& world, int64_t count, c10::function_ref<Value(int64_t)> run,
                     c10::function_ref<void(int64_t, View)> report) {
  k::List results;
  const auto receive = [&](int64_t task, Value result) {
    report(task, result);
    results.add(std::move(result));
  };
  if (world.is_alone()) {
    for (int64_t task = 0; task < count; ++task) receive(task, run(task));
  } else {
    train::share_tasks(
        world, count, [&](int64_t task) { return bytes_of(run(task)); },
        [&](int64_t task, const std::string& bytes) { receive(task, value_of(bytes)); });
  }
  return std::move(results).general();
}

Value broadcast_value(train::World& world, Value own) {
  return world.is_alone() ? std::move(own)
                          : value_of(world.broadcast_bytes("the trials", bytes_of(own)));
}

void print_figures(const std::string& heading, View figures) {
  io::Figures numbers;
  for (const auto& [name, figure] : k::Entries(figures))
    numbers.emplace_back(name, figure.number().value_or(NAN));
  io::print(heading + io::figures_text(numbers) + "\n");
}

train::Model model_from(View result) {
  // A separate Call, so that one fold's model is not held until the last fold ends.
  Call own(Ownership::automatic, {});
  return *own.need<train::ModelPointer>(result, "the result of the function");
}

}  // namespace kiln::api
