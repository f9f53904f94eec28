// The options of `compile` that say how a plan accepts rows. In a swap, an option that the new plan
// leaves unset keeps its old value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kiln::plan {

// The largest jump forward in time that a row may make (see clock.h).
struct Leap {
  double amount;
  bool is_span;  // whether `amount` is in nanoseconds, or else in a numeric column's units
};

struct Options {
  // These options, with the unset ones taken from `earlier`.
  Options over(const Options& earlier) const {
    return {columns ? columns : earlier.columns,
            skips_bad_rows ? skips_bad_rows : earlier.skips_bad_rows, leap ? leap : earlier.leap,
            max_groups ? max_groups : earlier.max_groups,
            measures_drift ? measures_drift : earlier.measures_drift};
  }

  std::optional<std::vector<std::string>> columns;
  std::optional<bool> skips_bad_rows;
  std::optional<Leap> leap;
  std::optional<int64_t> max_groups;
  std::optional<bool> measures_drift;
};

}  // namespace kiln::plan
