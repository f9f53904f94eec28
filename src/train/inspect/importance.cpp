#include "train/inspect/importance.h"

#include <ATen/CPUGeneratorImpl.h>

#include "train/fit/predict.h"

namespace kiln::train {
namespace {

MetricList sole_metric(const Model& model, MetricList given) {
  const size_t count = given.all_names().size();
  if (count > 1) fail("metric must be one metric, got ", count);
  if (count == 1) return given;
  const std::vector<std::string> usual = usual_metrics(model);
  if (usual.empty())
    fail("the model's outputs are not estimates, so this needs a function in metric");
  return {.names = {usual.front()}};
}

}  // namespace

std::vector<Importance> importances(const Model& model, const data::Table& table,
                                    const ImportanceOptions& options) {
  const data::EncodingPointer encoding = encoding_of(model);
  const std::vector<std::string>& features = encoding->roles.x;
  for (const std::string& column : options.columns) {
    if (!std::ranges::count(features, column)) fail_unknown("feature", column, features);
  }
  const MetricList metric = sole_metric(model, options.metric);
  const std::string name = metric.all_names().front();
  const double sign = minimising_sign(name, options.maximize, "with");
  if (table.rows() == 0) fail("the table has no rows");

  const Evaluation evaluation(model, table, options.icby);
  const std::vector<int32_t> rows = all_rows(table);
  const auto badness = [&](const data::Inputs& inputs) {
    Scores scores(metric, *encoding);
    evaluation.predict(inputs, rows, scores);
    return sign * scores.finish().front();
  };
  const double unshuffled = badness(evaluation.inputs());
  if (std::isnan(unshuffled)) {
    fail(name,
         " is null on this table: it needs rows that have a prediction, and targets that vary");
  }
  std::vector<Importance> all;
  for (const std::string& column : options.columns.empty() ? features : options.columns) {
    // Every column has the same shuffles, so that their differences owe less to chance.
    const at::Generator generator = at::detail::createCPUGenerator(options.seed);
    data::Moments losses;
    for (int64_t repeat = 0; repeat < options.repeats; ++repeat) {
      const double shuffled = badness(evaluation.inputs().with_shuffled(column, generator));
      losses.merge({.count = 1, .mean = shuffled - unshuffled});
    }
    all.push_back({column, losses.mean, losses.deviation()});
  }
  std::ranges::stable_sort(all, {}, [](const Importance& each) {
    return std::isnan(each.mean) ? HUGE_VAL : -each.mean;
  });
  return all;
}

}  // namespace kiln::train
