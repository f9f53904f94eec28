#include "k/items.h"

#include "base/error.h"
#include "k/build.h"

namespace kiln::k {
namespace {

// Each item that is taken out of a simple list or a table is a new object on q's heap.
void check_item_count(View list, size_t count) {
  constexpr size_t most_items = 1 << 22;
  if (count > most_items) {
    fail("expected a few items, got ", describe(list), "; the limit is ", most_items, " items");
  }
}

bool is_symbol(View value) { return value.type() == -type::symbol; }

bool is_pair(View value) {
  if (value.count() != 2) return false;
  return value.type() == type::symbol || (value.is_general_list() && is_symbol(value.child(0)));
}

bool is_list_of_pairs(View list) {
  if (!list.is_general_list()) return false;
  for (int64_t i = 0; i < list.count(); ++i) {
    if (!is_pair(list.child(i))) return false;
  }
  return true;
}

bool alternates(View list) {
  if (list.count() % 2 != 0) return false;
  if (!list.is_general_list()) return list.type() == type::symbol;
  for (int64_t i = 0; i < list.count(); i += 2) {
    if (!is_symbol(list.child(i))) return false;
  }
  return true;
}

// A list whose items cannot be read here must not be mistaken for a single item.
Items cells_of(View column) {
  if (!column.is_list() && !column.is_table()) fail("cannot read the items of ", describe(column));
  if (column.is_boxed_long()) return Items::single(column.child(0));
  return Items(column);
}

std::vector<Value> rows_of(View table) {
  const View values = columns_of(table);
  std::vector<Items> columns;
  for (int64_t i = 0; i < values.count(); ++i) {
    columns.push_back(cells_of(values.child(i)));
    check_item_count(table, columns.size() * columns.front().size());
  }
  std::vector<Value> rows;
  for (size_t row = 0; !columns.empty() && row < columns.front().size(); ++row) {
    List cells;
    for (const Items& column : columns) cells.add(Value::retain(column[row]));
    rows.push_back(dictionary(Value::retain(table.keys()), std::move(cells).collapsed()));
  }
  return rows;
}

}  // namespace

View columns_of(View table) {
  if (!table.values().is_general_list()) fail("this table is on disk: select from it first");
  return table.values();
}

Items::Items(View list) {
  if (list.is_table()) {
    for (Value& row : rows_of(list)) own(std::move(row));
  } else if (list.is_simple_list()) {
    check_item_count(list, list.count());
    const auto* bytes = static_cast<const char*>(list.data());
    for (int64_t i = 0; i < list.count(); ++i) {
      own(atom(list.type(), bytes + i * item_size(list.type())));
    }
  } else if (list.is_general_list() && !list.is_boxed_long()) {
    views_.reserve(list.count());
    for (int64_t i = 0; i < list.count(); ++i) views_.push_back(list.child(i));
  } else {
    views_.push_back(list);
  }
}

Items Items::single(View item) {
  Items items;
  items.views_.push_back(item);
  return items;
}

void Items::own(Value item) {
  views_.push_back(item);
  made_.push_back(std::move(item));
}

bool Entries::fits(View named) {
  if (named.is_dictionary()) return named.keys().is_list() && named.keys().symbols().has_value();
  return is_list_of_pairs(named) || alternates(named);
}

Entries::Entries(View named) {
  if (!fits(named)) fail("expected names and values, got ", describe(named));
  const auto add = [&](View name, View value) {
    entries_.push_back({name.symbol().value_or(""), value});
  };
  if (named.is_dictionary()) {
    const Items names(named.keys());
    const Items& values = holders_.emplace_back(cells_of(named.values()));
    for (size_t i = 0; i < names.size(); ++i) add(names[i], values[i]);
  } else if (is_list_of_pairs(named)) {
    for (int64_t i = 0; i < named.count(); ++i) {
      const Items& pair = holders_.emplace_back(named.child(i));
      add(pair[0], pair[1]);
    }
  } else {
    const Items& items = holders_.emplace_back(named);
    for (size_t i = 0; i < items.size(); i += 2) add(items[i], items[i + 1]);
  }
}

std::optional<View> Entries::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

View Entries::at(std::string_view name) const {
  const auto value = find(name);
  if (!value) fail("the dictionary has no `", name);
  return *value;
}

}  // namespace kiln::k
