// The functions that take a fitted model.
#include "api/tables/catalog.h"
#include "api/training/arguments.h"
#include "score_api/predictions.h"
#include "score_api/q_table.h"
#include "train/fit/adapt.h"
#include "train/fit/predict.h"

namespace kiln::api {
namespace {

bool is_count_column(std::string_view name) {
  return name == "epoch" || name == "rows" || name == "skipped" || name == "dropped" ||
         name == "short";
}

Value history_cell(const train::Progress& progress, size_t epoch, size_t column) {
  const double figure = progress.history[epoch][column];
  if (!is_count_column(progress.columns[column])) return k::number(figure);
  return k::integer(std::isnan(figure) ? kdb::null_long : std::llround(figure));
}

template <bool probabilities>
Value predict_table(Call& call, View first) {
  const train::ModelPointer model = model_to_evaluate(call, first);
  const data::EncodingPointer encoding = train::encoding_of(*model);
  if (probabilities) encoding->check_has_probabilities();
  const QTable table(call, call.argument(1), "the second argument");
  const Tensor values = train::predict(*model, table, probabilities);
  return (probabilities ? probabilities_to_q : predictions_to_q)(
      *encoding, {values.const_data_ptr<double>(), static_cast<size_t>(values.numel())},
      table.rows());
}

Value adapt_model(Call& call, View first) {
  const train::ModelPointer model = call.need<train::ModelPointer>(first, "the first argument");
  if (call.argument(1).is_null()) {
    model->windows = nullptr;
    return k::null();
  }
  const QTable table(call, call.argument(1), "the second argument");
  const auto [loss, rows] = train::adapt(*model, table, kdb::ss);
  k::Dictionary result;
  result.add("loss", k::number(loss)).add("rows", k::integer(rows.used));
  result.add("skipped", k::integer(rows.skipped)).add("dropped", k::integer(rows.dropped));
  result.add("short", k::integer(rows.early));
  return std::move(result).finish();
}

Value encode_rows(Call& call, View first) {
  const train::ModelPointer model = call.need<train::ModelPointer>(first, "the first argument");
  const QTable table(call, call.argument(1), "the second argument");
  const data::Inputs inputs = train::encoded_inputs(*model, table);
  std::vector<int32_t> rows;
  for (int32_t row = 0; row < table.rows(); ++row) {
    if (inputs.is_ready(row)) rows.push_back(row);
  }
  const Tensors tensors = inputs.gather(rows);
  k::Dictionary result;
  result.add("rows", k::integers(std::vector<int64_t>(rows.begin(), rows.end())));
  result.add("inputs", tensors.size() == 1 ? call.handle(tensors.front()) : call.handle(tensors));
  return std::move(result).finish();
}

Value describe_encoding(Call& call, View x) {
  const data::Encoding& encoding = *train::encoding_of(*lone_model(call, x));
  k::Table table({{"column"},
                  {"role"},
                  {"type"},
                  {"encoding"},
                  {"size"},
                  {"mean"},
                  {"deviation"},
                  {"categories"},
                  {"datatype"},  // `type` again, under a name that qSQL can use
                  {"constant"}});
  const auto add_row = [&](const data::Field& field, const char* role, int64_t size) {
    std::vector<double> means = field.mean;
    for (double& mean : means) {
      if (!field.takes_change() && field.method != data::Method::withingroup)
        mean += static_cast<double>(field.origin);
    }
    table.add(k::symbol(field.column)).add(k::symbol(role));
    table.add(k::symbol(data::type_name(field.type)))
        .add(k::symbol(data::method_name(field.method)));
    table.add(k::integer(size)).add(k::numbers(means)).add(k::numbers(field.deviation));
    table.add(k::symbols(field.categories));
    table.add(k::symbol(data::type_name(field.type))).add(k::boolean(field.has_constants()));
  };
  for (const data::Field& field : encoding.features) {
    add_row(field, "x", field.is_category() ? field.codes() : field.numbers());
  }
  for (const data::Field& field : encoding.targets) add_row(field, "y", encoding.outputs(field));
  return std::move(table).finish();
}

Value read_history(Call& call, View x) {
  const train::ModelPointer model = lone_model(call, x);
  train::encoding_of(*model);
  return history_table(*model->progress);
}

}  // namespace

Value history_table(const train::Progress& progress) {
  std::vector<k::Table::Column> columns;
  columns.reserve(progress.columns.size());
  for (const std::string& name : progress.columns) {
    columns.push_back({name, is_count_column(name) ? k::type::int64 : k::type::float64});
  }
  k::Table table(std::move(columns));
  for (size_t epoch = 0; epoch < progress.history.size(); ++epoch) {
    for (size_t i = 0; i < progress.columns.size(); ++i)
      table.add(history_cell(progress, epoch, i));
  }
  return std::move(table).finish();
}

Value history_row(const train::Progress& progress, size_t epoch) {
  k::Dictionary row;
  for (size_t i = 0; i < progress.columns.size(); ++i) {
    row.add(progress.columns[i], history_cell(progress, epoch, i));
  }
  return std::move(row).finish();
}

void add_table_functions(Functions& functions) {
  add_bind_functions(functions);
  add_fit_functions(functions);
  add_inspection_functions(functions);
  add_tune_functions(functions);
  add_walk_functions(functions);
  add(functions,
      {
          {"predict", "[model;table]", "A prediction for each row, in the target's own units.",
           predict_table<false>, Access::reads, 2},
          {"probabilities", "[model;table]", "The probability of each class, for each row.",
           predict_table<true>, Access::reads, 2},
          {"adapt", "[model;table] | [model;::]",
           "Trains on a few new rows, whose windows go on from the last call's; :: forgets those.",
           adapt_model, Access::changes, 2},
          {"encode", "[model;table]",
           "The rows that have a prediction, and the network's inputs for them.", encode_rows,
           Access::reads, 2},
          {"encoding", "model", "What `fit` learnt about each column.", describe_encoding,
           Access::reads},
          {"history", "model", "The rows of the model's latest `fit`.", read_history,
           Access::reads},
      });
}

}  // namespace kiln::api
