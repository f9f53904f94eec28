// Permutation importance: how much worse a model does when one column's values are shuffled.
#pragma once

#include "train/inspect/evaluation.h"

namespace kiln::train {

struct ImportanceOptions {
  MetricList metric;  // one, or none for the usual one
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

// The most important first. It draws from a generator of its own.
std::vector<Importance> importances(const Model& model, const data::Table& table,
                                    const ImportanceOptions& options);

}  // namespace kiln::train
