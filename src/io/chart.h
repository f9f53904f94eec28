// Charts in plain ASCII, which any console and any log file can show.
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

// A row of a chart of bars. Each bar runs between two values.
struct BarRow {
  struct Bar {
    double from, to;
    size_t kind;  // the bar's index in the legend
  };

  std::string label;
  std::vector<Bar> bars;
  std::string note;  // follows the bars
};

struct BarChart {
  // The range of the axis, which includes 0 and every finite end of a bar.
  std::pair<double, double> range() const;

  std::vector<BarRow> rows;
  std::vector<std::string> legend;  // one or two kinds
  std::string axis;
};

std::string draw_bars(const BarChart& chart, int64_t width);

// Each curve has a value for each of `x`. Nulls and infinities leave gaps, which the legend counts.
// The lines of the result end in newlines, and are narrower than `width` if that is 40 or more.
std::string draw_chart(const Series& x, const std::vector<Series>& curves, int64_t width);

}  // namespace kiln::io
