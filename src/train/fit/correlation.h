// The information coefficient: the correlation of predictions with targets.
#pragma once

#include <cstdint>
#include <span>

namespace kiln::train {

struct Forecast {
  double prediction, target, weight;
  int64_t period;
};

// Pearson's correlation or, `of_ranks`, Spearman's, averaged over the periods that have one. NaN if
// none has, or if a prediction is null. It reorders the forecasts.
double mean_correlation(std::span<Forecast> forecasts, bool of_ranks);

}  // namespace kiln::train
