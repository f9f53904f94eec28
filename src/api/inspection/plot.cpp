#include <iomanip>

#include "api/function.h"
#include "args/path.h"
#include "encoding/cells.h"
#include "io/progress.h"
#include "io/svg_chart.h"
#include "k/items.h"
#include "os/files.h"
#include "os/process.h"

namespace kiln::api {
namespace {

class PlotColumns {
 public:
  PlotColumns(Call& call, View table) : call_(call) {
    if (table.is_dictionary() && table.keys().is_table() && table.values().is_table()) {
      add(table.keys());
      add(table.values());
    } else if (table.is_table()) {
      add(table);
    } else {
      call.mismatch("history", "a table", table);
    }
  }

  bool has(std::string_view name) const {
    return std::ranges::count(columns_, name, &k::Entry::name) > 0;
  }

  View column(const std::string& name) const { return find_named(columns_, "column", name).value; }

  // Numbers, or times in their own units.
  std::vector<double> positions(const std::string& name) const {
    const View items = column(name);
    if (items.type() < k::type::timestamp || items.type() > k::type::time)
      return series(name).values;
    std::vector<double> values(items.count());
    data::read_numbers({.type = static_cast<data::Type>(items.type()), .items = items.data()}, 0, 0,
                       0, values);
    return values;
  }

  io::Series series(const std::string& name) const {
    const View column = this->column(name);
    auto values = column.numbers();
    if (!values) call_.mismatch("the column " + name, "numbers", column);
    return {name, std::move(*values)};
  }

 private:
  void add(View table) {
    const auto names = table.keys().symbols();
    // A splayed or partitioned table holds a path or a name where its columns would be.
    if (!names || !table.values().is_general_list()) {
      fail("history must be a table in memory: select from it first");
    }
    int64_t index = 0;
    for (const auto& name : *names) columns_.push_back({name, table.values().child(index++)});
  }

  Call& call_;
  std::vector<k::Entry> columns_;
};

io::BarChart importance_chart(Call& call, const PlotColumns& columns) {
  const auto names =
      args::read<std::vector<std::string>>(columns.column("column"), "the column column", call);
  io::BarChart chart{.legend = {"importance"}};
  for (const double value : columns.series("importance").values) {
    chart.rows.push_back(
        {names.at(chart.rows.size()), {{0, value, 0}}, text(std::setprecision(3), value)});
  }
  return chart;
}

// The spans lie along the time from the first training row to the last row.
io::BarChart folds_chart(const PlotColumns& columns) {
  std::vector<std::vector<double>> times;
  double first = HUGE_VAL, last = -HUGE_VAL;
  for (const char* name : {"trainstart", "trainend", "start", "end"}) {
    for (const double time : times.emplace_back(columns.positions(name))) {
      first = std::min(first, time);
      last = std::max(last, time);
    }
  }
  const auto share = [&](double time) { return 100 * (time - first) / (last - first); };
  io::BarChart chart{.legend = {"train", "test"}, .axis = "% of the whole span"};
  for (size_t i = 0; const double fold : columns.series("fold").values) {
    // A span of one instant is still shown.
    const double start = share(times[2][i]), end = std::max(share(times[3][i]), start + 0.2);
    chart.rows.push_back(
        {text("fold ", fold), {{share(times[0][i]), share(times[1][i]), 0}, {start, end, 1}}});
    ++i;
  }
  return chart;
}

std::string chart_of(Call& call, View table, std::optional<View> chosen, bool as_svg) {
  // What `walk` gives.
  if (table.is_dictionary() && k::Entries::fits(table) && table.values().is_general_list()) {
    table = k::Entries(table).find("folds").value_or(table);
  }
  const PlotColumns columns(call, table);
  const bool is_history = columns.has("epoch");
  if (!is_history && !chosen && (columns.has("importance") || columns.has("fold"))) {
    const io::BarChart chart =
        columns.has("fold") ? folds_chart(columns) : importance_chart(call, columns);
    return as_svg ? io::svg_of_bars(chart) : io::draw_bars(chart, console_width());
  }
  std::vector<std::string> names{"loss"};
  if (columns.has("valloss")) names.emplace_back("valloss");
  if (chosen) {
    names = args::read<std::vector<std::string>>(*chosen, "columns", call);
    if (names.empty() || names.size() > io::most_curves) {
      call.mismatch("columns", text("1 to ", io::most_curves, " symbols"), *chosen);
    }
  }
  const io::Series across = columns.series(!is_history && columns.has("fold") ? "fold" : "epoch");
  std::vector<io::Series> curves;
  curves.reserve(names.size());
  for (const std::string& name : names) curves.push_back(columns.series(name));
  return as_svg ? io::svg_of_curves(across, curves)
                : io::draw_chart(across, curves, console_width());
}

// The chart is printed, because q would show a list of lines in quotes, and cut it to fit \c.
Value plot_table(Call& call, View argument) {
  const int64_t count = argument.is_general_list() ? argument.count() : 1;
  const bool is_list = count == 2 || count == 3;
  const bool has_file =
      count == 3 || (count == 2 && argument.child(1).symbol().value_or("").starts_with(':'));
  std::optional<View> chosen;
  if (is_list && count - has_file == 2 && !argument.child(1).is_null()) chosen = argument.child(1);
  const std::string chart =
      chart_of(call, is_list ? argument.child(0) : argument, chosen, has_file);
  if (!has_file) {
    io::print(chart);
    return k::null();
  }
  const auto path = args::read<std::filesystem::path>(argument.child(count - 1), "the file", call);
  if (path.extension() != ".svg") fail("the file's name must end in .svg, got ", path.string());
  check_size_limit(path, chart.size());
  Replacement file(path);
  file.write(0, chart);
  file.commit();
  return k::null();
}

}  // namespace

void add_plot_functions(Functions& functions) {
  add(functions, {{"plot", "table | (table;columns) | (table;file) | (table;columns;file)",
                   "Charts a history, folds or importances: as text, or into an SVG file.",
                   plot_table, Access::reads}});
}

}  // namespace kiln::api
