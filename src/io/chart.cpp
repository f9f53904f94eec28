#include "io/chart.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <optional>
#include <utility>

#include "base/error.h"

namespace kiln::io {
namespace {

// With its axis and legend, a chart fits a console of 24 lines.
constexpr int64_t chart_rows = 17, rows_per_label = 4;
constexpr int64_t narrowest_chart = 40, widest_chart = 100;
constexpr std::string_view curve_marks = "*o+x%&@=";
static_assert(curve_marks.size() == most_curves);
constexpr char joining_mark = '.', shared_mark = '#';

// The range of one axis. Long doubles, since the difference of two doubles can overflow.
struct ChartAxis {
  long double low = INFINITY, high = -INFINITY;

  void include(long double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }

  bool is_flat() const { return low == high; }

  // Which of so many cells holds a value.
  int64_t cell(double value, int64_t cells) const {
    return is_flat() ? cells / 2 : std::llround((value - low) / (high - low) * (cells - 1));
  }

  // With enough digits to tell neighbouring labels apart.
  std::string label(int64_t cell, int64_t cells) const {
    const long double ratio = is_flat() ? 1 : std::max(-low, high) / (high - low);
    const int digits = std::clamp(3 + static_cast<int>(std::ceil(std::log10(ratio))), 4, 15);
    return text(std::setprecision(digits), std::lerp(low, high, cell / (cells - 1.0L)));
  }
};

class ChartCanvas {
 public:
  explicit ChartCanvas(int64_t columns) : rows_(chart_rows, std::string(columns, ' ')) {}

  struct Cell {
    int64_t column, row;
  };

  void mark(Cell cell, char sign) {
    char& shown = at(cell);
    shown = shown == ' ' || shown == joining_mark || shown == sign ? sign : shared_mark;
  }

  void join(Cell from, Cell to) {
    const int64_t across = to.column - from.column, up = to.row - from.row;
    for (int64_t step = 1; step < across; ++step) {
      const double rise = static_cast<double>(up * step) / static_cast<double>(across);
      char& shown = at({from.column + step, from.row + std::llround(rise)});
      if (shown == ' ') shown = joining_mark;
    }
  }

  // Rows count from the bottom.
  std::string row(int64_t index) const {
    return rows_[index].substr(0, rows_[index].find_last_not_of(' ') + 1);
  }

  bool shows(char sign) const {
    return std::ranges::any_of(rows_, [&](auto& row) { return row.find(sign) != row.npos; });
  }

 private:
  char& at(Cell cell) { return rows_[cell.row][cell.column]; }

  std::vector<std::string> rows_;
};

bool is_chart_point(const Series& x, const Series& curve, size_t index) {
  return std::isfinite(x.values[index]) && std::isfinite(curve.values[index]);
}

// A column's name may hold anything, including terminal escape sequences.
std::string chart_name(std::string name) {
  constexpr size_t longest = 16;
  if (name.size() > longest) name.replace(longest - 2, name.npos, "..");
  std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~'; }, '?');
  return name;
}

std::string chart_legend(const std::vector<std::string>& entries, int64_t width) {
  std::string lines, line;
  for (const std::string& entry : entries) {
    if (!line.empty() && std::ssize(line) + 3 + std::ssize(entry) >= width) {
      lines += std::exchange(line, "") + "\n";
    }
    line += (line.empty() ? "" : "   ") + entry;
  }
  return lines + line + "\n";
}

// The first and last values, with the axis's name between them.
std::string chart_scale(const Series& x, const ChartAxis& axis, int64_t columns) {
  const auto label = [](long double value) { return text(std::setprecision(9), value); };
  const std::string first = axis.is_flat() ? "" : label(axis.low);
  const std::string middle = chart_name(x.name) + (axis.is_flat() ? " " + label(axis.low) : "");
  const std::string last = axis.is_flat() ? "" : label(axis.high);
  const int64_t spare = std::max<int64_t>(2, columns - std::ssize(first + middle + last));
  return text(first, std::string(spare / 2, ' '), middle,
              std::string(last.empty() ? 0 : spare - spare / 2, ' '), last);
}

}  // namespace

std::pair<double, double> BarChart::range() const {
  std::pair<double, double> range{0, 0};
  for (const BarRow& row : rows) {
    for (const auto& [from, to, kind] : row.bars) {
      if (!std::isfinite(from) || !std::isfinite(to)) continue;
      range = {std::min({range.first, from, to}), std::max({range.second, from, to})};
    }
  }
  return range;
}

std::string draw_bars(const BarChart& chart, int64_t width) {
  if (chart.rows.empty()) return "nothing to plot: no rows\n";
  constexpr std::string_view marks = "=#";
  size_t labels = 0, notes = 0;
  for (const BarRow& row : chart.rows) {
    labels = std::max(labels, chart_name(row.label).size());
    notes = std::max(notes, row.note.size());
  }
  width = std::clamp(width, narrowest_chart, widest_chart);
  const int64_t cells = std::max<int64_t>(width - static_cast<int64_t>(labels + notes) - 5, 2);
  const auto [low, high] = chart.range();
  const ChartAxis axis{low, high};
  std::string lines;
  for (const BarRow& row : chart.rows) {
    std::string line(cells, ' ');
    for (const auto& [from, to, kind] : row.bars) {
      if (!std::isfinite(from) || !std::isfinite(to) || from == to) continue;
      const int64_t first = axis.cell(std::min(from, to), cells + 1);
      const int64_t end = axis.cell(std::max(from, to), cells + 1);
      std::fill(line.begin() + std::min(first, cells - 1),
                line.begin() + std::min(std::max(end, first + 1), cells), marks[kind]);
    }
    lines += text(std::setw(static_cast<int>(labels)), chart_name(row.label), " |", line, "|",
                  row.note.empty() ? "" : " ", row.note, "\n");
  }
  std::vector<std::string> legend;
  legend.reserve(chart.legend.size());
  for (const std::string& kind : chart.legend)
    legend.push_back(text(marks[legend.size()], " ", kind));
  return lines + chart_legend(legend, width);
}

std::string draw_chart(const Series& x, const std::vector<Series>& curves, int64_t width) {
  width = std::clamp(width, narrowest_chart, widest_chart);
  ChartAxis across, up;
  std::vector<std::string> legend;
  for (const Series& curve : curves) {
    int64_t gaps = 0;
    for (size_t i = 0; i < x.values.size(); ++i) {
      if (std::isfinite(x.values[i])) across.include(x.values[i]);
      if (is_chart_point(x, curve, i)) {
        up.include(curve.values[i]);
      } else {
        ++gaps;
      }
    }
    legend.push_back(text(curve_marks[legend.size()], " ", chart_name(curve.name),
                          gaps > 0 ? text(" (", gaps, " not finite)") : ""));
  }
  if (up.low > up.high) {
    return x.values.empty() ? "nothing to plot: no rows\n" : "nothing to plot: no finite values\n";
  }

  std::vector<std::string> labels(chart_rows);
  int margin = 0;
  for (int64_t row = 0; row < chart_rows; row += rows_per_label) {
    if (!up.is_flat() || row == chart_rows / 2) labels[row] = up.label(row, chart_rows);
    margin = std::max(margin, static_cast<int>(labels[row].size()));
  }

  const int64_t columns = width - margin - 3;
  ChartCanvas canvas(columns);
  for (size_t which = 0; which < curves.size(); ++which) {
    std::optional<ChartCanvas::Cell> previous;
    for (size_t i = 0; i < x.values.size(); ++i) {
      if (!is_chart_point(x, curves[which], i)) {
        previous.reset();
        continue;
      }
      const ChartCanvas::Cell cell{across.cell(x.values[i], columns),
                                   up.cell(curves[which].values[i], chart_rows)};
      if (previous) canvas.join(*previous, cell);
      canvas.mark(cell, curve_marks[which]);
      previous = cell;
    }
  }
  if (canvas.shows(shared_mark)) legend.push_back(text(shared_mark, " overlap"));

  std::string chart;
  for (int64_t row = chart_rows; row-- > 0;) {
    chart += text(std::setw(margin), labels[row], " |", canvas.row(row), "\n");
  }
  const std::string indent(margin + 1, ' ');
  return chart + text(indent, "+", std::string(columns, '-'), "\n", indent, " ",
                      chart_scale(x, across, columns), "\n", chart_legend(legend, width));
}

}  // namespace kiln::io
