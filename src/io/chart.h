// A line chart in plain ASCII, which any console and any log file can show.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::io {

inline constexpr size_t most_curves = 8;

struct Series {
  std::string name;
  std::vector<double> values;
};

// Each curve has a value for each of `x`. Nulls and infinities leave gaps, which the legend counts.
// The lines of the result end in newlines, and are narrower than `width` if that is 40 or more.
std::string draw_chart(const Series& x, const std::vector<Series>& curves, int64_t width);

}  // namespace kiln::io
