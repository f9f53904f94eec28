// Permutation importance: how much worse a model does when one column's values are shuffled.
#pragma once

#include "train/inspect/evaluation.h"

namespace kiln::train {

struct ImportanceOptions {
  MetricList metric;  // one metric, or none for the default
  std::vector<std::string> icby;
  std::optional<bool> maximize;
  std::vector<std::string> columns;
  int64_t repeats = 5;
  int64_t seed = 0;
};

struct Importance {
  std::string column;
  double mean, deviation;  // over the repeats
};

// Sorted with the most important first. The shuffles use a private random generator.
std::vector<Importance> importances(const Model& model, const data::Table& table,
                                    const ImportanceOptions& options);

}  // namespace kiln::train
