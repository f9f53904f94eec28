// A search over hyperparameters: which combinations to try, and their order of merit.
#pragma once

#include <optional>
#include <vector>

#include "data/statistics.h"

namespace kiln::train {

inline constexpr int64_t most_trials = 100'000;

// One option of the grid.
struct SearchAxis {
  int64_t choices;
  bool is_drawn;  // by a function, so that it never runs out of values
};

// Which choice each axis takes in each trial: every combination, or `draws` of them at random.
// These differ from each other unless an axis is drawn.
std::vector<std::vector<int64_t>> choices_of_trials(const std::vector<SearchAxis>& axes,
                                                    std::optional<int64_t> draws);

struct Trial {
  // A null figure is left out.
  void add(size_t metric, double figure);

  int64_t number;
  std::vector<data::Moments> metrics;  // over the folds that have them
};

// Orders the trials by their first metric times `sign`, lowest first. A trial that gave no figure
// in some fold comes after those that gave one in all.
void rank_trials(std::vector<Trial>& trials, double sign);

}  // namespace kiln::train
