// The information coefficient: the correlation of predictions with targets.
#pragma once

#include <cstdint>
#include <span>

namespace kiln::train {

struct Forecast {
  double prediction, target, weight;
  int64_t period;
};

// Pearson's correlation, or Spearman's if `of_ranks`, averaged over the periods for which it is
// defined. NaN if there is no such period, or if a prediction is null. Reorders `forecasts`.
double mean_correlation(std::span<Forecast> forecasts, bool of_ranks);

}  // namespace kiln::train
