#include "api/tables/metrics.h"

#include "api/calling_q.h"
#include "score_api/predictions.h"

namespace kiln::api {
namespace {

double call_q_metric(const std::string& name, QFunction function, const data::Encoding& encoding,
                     std::span<const double> predictions, std::span<const double> targets) {
  const int64_t rows = std::ssize(targets) / encoding.target_width();
  k::List arguments;
  arguments.add(columns_to_q(encoding.predicted(), false, predictions, rows));
  arguments.add(columns_to_q(encoding.targets, encoding.roles.partial, targets, rows));
  const Value result = function(std::move(arguments), "the metric " + name);
  const std::optional<double> figure = result.view().number();
  if (!figure) fail("the metric ", name, " must give a number, got ", k::describe(result));
  return *figure;
}

}  // namespace
}  // namespace kiln::api

std::optional<kiln::train::MetricList> kiln::args::Codec<kiln::train::MetricList>::read(
    View value, Objects& objects) {
  train::MetricList metrics;
  if (auto names = value.symbols()) {
    metrics.names = std::move(*names);
  } else if (value.is_dictionary() && k::Entries::fits(value)) {
    for (const auto& [name, given] : k::Entries(value)) {
      if (const auto function = Codec<api::QFunction>::read(given, objects)) {
        metrics.own.push_back({name, std::bind_front(api::call_q_metric, name, *function)});
      } else if (given.is_null() || given.symbol() == name) {
        metrics.names.push_back(name);
      } else {
        fail_mismatch("the metric " + name, "a function, or :: for one of Kiln's", given, objects);
      }
    }
  } else if (!value.is_null()) {
    return std::nullopt;
  }
  const std::vector<std::string> known = train::score_names();
  for (const std::string& name : metrics.names) {
    if (!std::ranges::count(known, name)) fail_unknown("metric", name, known);
  }
  metrics.all_names();
  return metrics;
}
