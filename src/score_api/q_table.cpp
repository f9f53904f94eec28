#include "score_api/q_table.h"

#include <cstring>
#include <ranges>

#include "encoding/cells.h"
#include "k/items.h"
#include "k/mapped.h"
#include "k/results.h"
#include "k/workspace.h"
#include "os/memory.h"

namespace kiln::api {
namespace {

int64_t column_length(View column) {
  for (int depth = 0; column.is_table() && depth < 100; ++depth) {
    if (!column.values().is_general_list() || column.values().count() == 0) return 0;
    column = column.values().child(0);
  }
  return column.raw()->n;
}

data::Type type_of_items(View items) { return static_cast<data::Type>(std::abs(items.type())); }

}  // namespace

// No function of the C API gives an enumeration's domain.
Value enumerated_values(View enumeration) {
  if (!enumeration.is_atom()) k::reserve_list(k::type::symbol, enumeration.raw()->n);
  return k::result_from_q(kdb::k(0, "value", Value::retain(enumeration).release(), kdb::K{}),
                          "an enumeration");
}

void refuse_strings(const std::string& column) {
  fail(column, " holds strings: cast them to symbols with `$, or to numbers with \"F\"$");
}

bool is_any_table(View value) {
  return value.is_table() ||
         (value.is_dictionary() && value.keys().is_table() && value.values().is_table());
}

QTable::QTable(args::Objects& objects, View table, std::string_view name)
    : table_(Value::retain(table)) {
  if (table.symbol()) {
    fail(name, " must be a table itself, got ", objects.describe(table), ": select from it first");
  }
  if (!is_any_table(table)) args::fail_mismatch(name, "a table", table, objects);
  if (table.is_dictionary()) add_columns(table.keys());
  keys_ = named_.size();
  add_columns(table.is_dictionary() ? table.values() : table);
  if (!named_.empty()) rows_ = column_length(named_.front().items);
  if (rows_ > max_rows) fail(name, " has more than the limit of ", max_rows, " rows: use chunks");
}

void QTable::add_columns(View table) {
  const View columns = k::columns_of(table);
  int64_t index = 0;
  for (std::string& name : table.keys().symbols().value_or(std::vector<std::string>())) {
    named_.push_back({std::move(name), columns.child(index++)});
  }
}

std::vector<std::string> QTable::value_names() const {
  const auto names = named_ | std::views::drop(keys_) | std::views::transform(&Named::name);
  return {names.begin(), names.end()};
}

const data::Column& QTable::column(const std::string& name) const {
  if (const auto found = read_.find(name); found != read_.end()) return found->second;
  const auto count = std::ranges::count(named_, name, &Named::name);
  if (count > 1) fail("there is more than one ", name_of(name));
  if (count == 0) fail(name_of(name), " is missing");
  return read_[name] = read_column(name, find_named(named_, "column", name).items);
}

data::Column QTable::read_column(const std::string& name, View items) const {
  if (is_enumerated(items)) items = resolved_.emplace_back(enumerated_values(items));
  const bool is_nested = items.is_general_list();
  if ((!is_nested && !items.is_simple_list()) || items.raw()->n != rows_) {
    fail(name_of(name), " cannot be read: it is ", k::describe(items));
  }
  if (is_nested) return read_cells(name, items);
  return {name, type_of_items(items), items.data()};
}

// Cells are copied into one block: as they are if all have one type, and otherwise as floats.
data::Column QTable::read_cells(const std::string& name, View list) const {
  data::Column column{name};
  bool is_mixed = false;
  for (int64_t row = 0; row < rows_; ++row) {
    const Value held = k::item_of(list, row);
    const View cell = held;
    if (cell.type() == k::type::character) refuse_strings(name_of(name));
    const bool is_plain = cell.type() != 0 && std::abs(cell.type()) <= k::type::time;
    const data::Type type = is_plain ? type_of_items(cell) : data::Type::guid;
    const int64_t width = cell.is_atom() ? 0 : cell.count();
    if (!(data::is_number(type) || data::is_temporal(type)) || cell.is_empty_list()) {
      fail(name_of(name), " must hold numbers or vectors of them, and has ", k::describe(cell),
           " at row ", row);
    }
    if (row == 0) column = {name, type, nullptr, width};
    is_mixed |= type != column.type;
    if (width != column.width ||
        (type != column.type && !(data::is_number(type) && data::is_number(column.type)))) {
      fail("the cells of ", name_of(name), " must be alike: row 0 has ",
           k::describe(k::item_of(list, 0)), ", and row ", row, " has ", k::describe(cell));
    }
  }

  if (is_mixed) column.type = data::Type::float64;
  const int64_t count = std::max<int64_t>(column.width, 1);
  const int64_t bytes = count * static_cast<int64_t>(k::item_size(static_cast<int>(column.type)));
  check_fits_in_memory(static_cast<double>(rows_) * static_cast<double>(bytes), name_of(name));
  std::byte* target =
      flattened_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(rows_ * bytes)).get();
  prefer_huge_pages(target, rows_ * bytes);
  column.items = target;
  for (int64_t row = 0; row < rows_; ++row, target += bytes) {
    const Value cell = k::item_of(list, row);
    if (is_mixed) {
      const data::Column own{.type = type_of_items(cell), .items = cell.view().data()};
      data::with_items(own, [&]<class Item>(const Item* items) {
        std::transform(items, items + count, reinterpret_cast<double*>(target),
                       data::number_as_is<Item>);
      });
    } else {
      std::memcpy(target, cell.view().data(), bytes);
    }
  }
  return column;
}

}  // namespace kiln::api
