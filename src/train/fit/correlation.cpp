#include "train/fit/correlation.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "data/statistics.h"

namespace kiln::train {
namespace {

// Equal values share the mean of their ranks.
void replace_by_ranks(std::span<Forecast> rows, double Forecast::* part) {
  std::ranges::sort(rows, {}, part);
  for (size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && rows[end].*part == rows[first].*part) ++end;
    for (size_t i = first; i < end; ++i) rows[i].*part = static_cast<double>(first + end - 1) / 2;
  }
}

double correlation_of(std::span<const Forecast> rows) {
  data::Moments predictions, targets;
  for (const Forecast& row : rows) {
    predictions.merge({.count = row.weight, .mean = row.prediction});
    targets.merge({.count = row.weight, .mean = row.target});
  }
  if (!predictions.varies() || !targets.varies()) return NAN;
  double products = 0;
  for (const Forecast& row : rows) {
    products += row.weight * (row.prediction - predictions.mean) * (row.target - targets.mean);
  }
  return products / std::sqrt(predictions.squares) / std::sqrt(targets.squares);
}

}  // namespace

double mean_correlation(std::span<Forecast> forecasts, bool of_ranks) {
  const auto is_null = [](const Forecast& row) { return !std::isfinite(row.prediction); };
  if (std::ranges::any_of(forecasts, is_null)) return NAN;
  std::ranges::stable_sort(forecasts, {}, &Forecast::period);
  data::Moments correlations;
  for (auto first = forecasts.begin(); first != forecasts.end();) {
    const auto end =
        std::ranges::upper_bound(first, forecasts.end(), first->period, {}, &Forecast::period);
    std::vector<Forecast> rows(std::exchange(first, end), end);
    if (of_ranks) {
      replace_by_ranks(rows, &Forecast::prediction);
      replace_by_ranks(rows, &Forecast::target);
    }
    const double correlation = correlation_of(rows);
    if (!std::isnan(correlation)) correlations.merge({.count = 1, .mean = correlation});
  }
  return correlations.count > 0 ? correlations.mean : NAN;
}

}  // namespace kiln::train
