#include "api/function.h"
#include "io/chart.h"
#include "io/progress.h"
#include "k/items.h"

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

  io::Series series(const std::string& name) const {
    const View column = find_named(columns_, "column", name).value;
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

// The chart is printed, because q would show a list of lines in quotes, and cut it to fit \c.
Value plot_history(Call& call, View argument) {
  const bool has_names = argument.is_general_list() && argument.count() == 2;
  const PlotColumns columns(call, has_names ? argument.child(0) : argument);
  std::vector<std::string> names{"loss"};
  if (columns.has("valloss")) names.emplace_back("valloss");
  if (has_names && !argument.child(1).is_null()) {
    names = args::read<std::vector<std::string>>(argument.child(1), "columns", call);
    if (names.empty() || names.size() > io::most_curves) {
      call.mismatch("columns", text("1 to ", io::most_curves, " symbols"), argument.child(1));
    }
  }

  const io::Series epochs = columns.series("epoch");
  std::vector<io::Series> curves;
  curves.reserve(names.size());
  for (const std::string& name : names) curves.push_back(columns.series(name));
  io::print(io::draw_chart(epochs, curves, io::console_width()));
  return k::null();
}

}  // namespace

void add_plot_functions(Functions& functions) {
  add(functions, {{"plot", "history | (history;columns)",
                   "Prints a chart of columns against epoch: by default, loss and valloss.",
                   plot_history, Access::reads}});
}

}  // namespace kiln::api
