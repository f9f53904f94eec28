#include "train/inspect/search.h"

#include <set>

#include "base/error.h"
#include "tensor/aten.h"

namespace kiln::train {

std::vector<std::vector<int64_t>> choices_of_trials(const std::vector<SearchAxis>& axes,
                                                    std::optional<int64_t> draws) {
  double combinations = 1;
  for (const SearchAxis& axis : axes)
    combinations *= axis.is_drawn ? HUGE_VAL : static_cast<double>(axis.choices);
  if (!draws && std::isinf(combinations)) fail("a function in grid needs the option draws");
  const bool takes_all = !draws || static_cast<double>(*draws) >= combinations;
  if (takes_all && combinations > most_trials) {
    fail("grid has more than the limit of ", most_trials, " combinations: set the option draws");
  }
  const auto count = takes_all ? static_cast<int64_t>(combinations) : *draws;
  std::vector<std::vector<int64_t>> trials;
  std::set<std::vector<int64_t>> seen;
  while (std::ssize(trials) < count) {
    std::vector<int64_t> choices(axes.size());
    int64_t rest = std::ssize(trials);
    for (size_t i = axes.size(); i-- > 0;) {
      const int64_t size = axes[i].choices;
      choices[i] = takes_all ? std::exchange(rest, rest / size) % size
                             : at::randint(size, {}, at::kLong).item<int64_t>();
    }
    if (std::isinf(combinations) || seen.insert(choices).second)
      trials.push_back(std::move(choices));
  }
  return trials;
}

void Trial::add(size_t metric, double figure) {
  if (!std::isnan(figure)) metrics[metric].merge({.count = 1, .mean = figure});
}

void rank_trials(std::vector<Trial>& trials, double sign) {
  std::ranges::stable_sort(trials, {}, [&](const Trial& trial) {
    return std::pair(-trial.metrics[0].count, sign * trial.metrics[0].mean);
  });
}

}  // namespace kiln::train
