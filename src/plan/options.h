// The options of `compile` that say how a plan takes its rows. Those that a swap's new plan leaves
// unset stay as they were.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kiln::plan {

struct Leap {
  double amount;
  bool is_span;  // of nanoseconds, and not of a numeric column's own units
};

struct Options {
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
