#include "score_api/column_binding.h"

namespace kiln::api {
namespace {

using k::View;

bool is_named_row(View x) { return x.is_dictionary() && x.keys().type() == k::type::symbol; }
bool is_plain_atom(View x) { return x.is_atom() && -x.type() <= k::type::time; }

// A list of rows, and not one row whose first value is a vector.
bool is_list_of_rows(const plan::Setup& setup, View x) {
  if (!x.is_general_list()) return false;
  if (x.count() == 0 || is_named_row(x.child(0))) return true;
  if (setup.options.columns) return false;
  return setup.network->encoder->holds_vectors(0) ? x.child(0).is_general_list()
                                                  : !x.child(0).is_atom();
}

}  // namespace

ColumnBinding::ColumnBinding(args::Objects& objects, const plan::Setup& setup, View x)
    : objects_(objects),
      setup_(setup),
      names_(setup.network->encoder->names()),
      x_(x),
      columns_(names_.size()) {
  if (is_any_table(x)) {
    bind_table(x);
  } else if (is_list_of_rows(setup, x)) {
    form_ = Form::rows;
    count_ = x.count();
  } else if (setup.options.columns && x.is_general_list() && !is_one_row_of_columns(x)) {
    bind_columns(x);
  }
  // So that a subscriber can try a plan on its schema, before the first tick.
  if (setup.options.columns && count_ == 0 && lists_ && !whole_) check_types_of_empty_columns();
}

plan::Row ColumnBinding::row(int64_t index) {
  if (form_ == Form::flat_columns) return {columns_.data(), index, index};
  if (form_ != Form::cells) bind_row(form_ == Form::rows ? x_.child(index) : x_);
  for (size_t i = 0; form_ == Form::cells && lists_ && i < names_.size(); ++i) {
    const View items(lists_->data()[i]);
    items.is_atom() ? bind_cell(i, items) : bind_item(i, items, index);
  }
  return {columns_.data(), 0, index};
}

// The values alone are in the order of `columns`, or else in the plan's own.
void ColumnBinding::bind_row(View row) {
  if (is_named_row(row)) return bind_dictionary(row);
  row = resolved(row);
  if (setup_.options.columns) {
    check_has_all_columns(row);
    for (size_t i = 0; i < names_.size(); ++i) bind_item(i, row, setup_.column_indices[i]);
    return;
  }
  if (!row.is_list() || row.count() != std::ssize(names_)) {
    fail("a row must be a dictionary, or the values of `",
         joined({names_.begin(), names_.end()}, "`"), ", got ", objects_.describe(row));
  }
  for (int64_t i = 0; i < row.count(); ++i) bind_item(i, row, i);
}

void ColumnBinding::bind_dictionary(View row) {
  const View values = resolved(row.values());
  if (!values.is_list()) args::fail_mismatch("a row's values", "a list", values, objects_);
  const View keys = row.keys();
  size_t position = 0;
  for (size_t i = 0; i < names_.size(); ++i) {
    position = position_among(keys, i, position);
    bind_item(i, values, static_cast<int64_t>(position++));
  }
}

void ColumnBinding::bind_table(View table) {
  if (!table.is_table() || !table.values().is_general_list()) return bind_whole_table(table);
  form_ = Form::flat_columns;
  for (size_t i = 0, position = 0; i < names_.size(); ++i) {
    position = position_among(table.keys(), i, position);
    const View column = table.values().child(static_cast<int64_t>(position++));
    if (!column.is_simple_list() && column.type() != k::type::list) return bind_whole_table(table);
    take_column(i, column);
    count_ = column.count();
  }
}

// For a table that is keyed, or has an enumerated or a mapped column.
void ColumnBinding::bind_whole_table(View table) {
  const QTable& whole = whole_.emplace(objects_, table, "the second argument");
  for (size_t i = 0; i < names_.size(); ++i) columns_.data()[i] = whole.column(names_[i]);
  form_ = Form::flat_columns;
  count_ = whole.rows();
}

// As in a table literal, an atom among the columns is extended to a whole column.
void ColumnBinding::bind_columns(View list) {
  form_ = Form::flat_columns;
  std::optional<size_t> counted_column;
  for (size_t i = 0; i < names_.size(); ++i) {
    const View column = resolved(list.child(setup_.column_indices[i]));
    if (!column.is_list() && !is_plain_atom(column)) {
      args::fail_mismatch(text("column `", names_[i]), "a list", column, objects_);
    }
    take_column(i, column);
    if (column.is_atom()) continue;
    if (counted_column && column.count() != count_) {
      fail("column `", names_[*counted_column], " has ", counted(count_, "row"), ", and column `",
           names_[i], " has ", column.count());
    }
    counted_column = i;
    count_ = column.count();
  }
}

void ColumnBinding::take_column(size_t column, View items) {
  (lists_ ? *lists_ : lists_.emplace(names_.size())).data()[column] = items.raw();
  if (items.is_simple_list()) return point(column, items.type(), items.data(), 0);
  form_ = Form::cells;
}

void ColumnBinding::check_types_of_empty_columns() {
  for (const data::Field& field : setup_.network->encoding->features) {
    const int32_t position = setup_.network->encoder->index_of(kdb::ss(field.column.c_str()));
    const data::Column& column = columns_.data()[position];
    if (lists_ && View(lists_->data()[position]).is_simple_list() && !field.accepts(column)) {
      field.refuse(column, "column `" + field.column);
    }
  }
}

void ColumnBinding::check_has_all_columns(View list) const {
  const std::optional<std::vector<std::string>>& columns = setup_.options.columns;
  if (!columns || (list.is_list() && list.count() == std::ssize(*columns))) return;
  fail("a list must have the values or the columns `", joined(*columns, "`"), ", got ",
       objects_.describe(list));
}

// Judged by the plan's own columns alone, since an unused one may hold a string in a single row.
bool ColumnBinding::is_one_row_of_columns(View list) {
  check_has_all_columns(list);
  const plan::RowEncoder& encoder = *setup_.network->encoder;
  for (size_t i = 0; i < names_.size(); ++i) {
    const View item = list.child(setup_.column_indices[i]);
    if (!item.is_atom() && !(encoder.holds_vectors(i) && item.is_simple_list())) return false;
  }
  return true;
}

// Names usually come in the plan's order, so the position after the previous name's is tried first.
inline size_t ColumnBinding::position_among(View keys, size_t column, size_t guess) {
  const std::span names(kdb::items<const char*>(keys.raw()), static_cast<size_t>(keys.raw()->n));
  if (guess < names.size() && names[guess] == names_[column]) return guess;
  return position_out_of_order(names, column);
}

// A linear search is quickest for a few names. Many names are indexed once, or a row would take
// quadratic time.
[[gnu::noinline]] size_t ColumnBinding::position_out_of_order(std::span<const char* const> names,
                                                              size_t column) {
  constexpr size_t most_searched = 64;
  size_t position = names.size();
  if (names.size() <= most_searched) {
    position = std::ranges::find(names, names_[column]) - names.begin();
  } else {
    size_t* positions = (positions_ ? *positions_ : positions_.emplace(names_.size())).data();
    if (std::exchange(searched_, names.data()) != names.data()) {
      std::fill_n(positions, names_.size(), names.size());
      for (size_t i = names.size(); i-- > 0;) {
        const int32_t own = setup_.network->encoder->index_of(names[i]);
        if (own >= 0) positions[own] = i;
      }
    }
    position = positions[column];
  }
  if (position == names.size()) fail("column `", names_[column], " is missing");
  return position;
}

inline View ColumnBinding::resolved(View value) {
  return is_enumerated(value) ? held_symbols(value) : value;
}

[[gnu::noinline]] View ColumnBinding::held_symbols(View enumeration) {
  return held_.emplace_back(enumerated_values(enumeration));
}

[[gnu::always_inline]] inline void ColumnBinding::bind_item(size_t column, View list,
                                                            int64_t index) {
  if (list.is_simple_list()) {
    return point(column, list.type(),
                 kdb::items<char>(list.raw()) + index * k::item_size(list.type()), 0);
  }
  const View given = list.child(index);
  if (is_plain_atom(given)) return point(column, -given.type(), given.data(), 0);
  bind_cell(column, resolved(given));
}

// Not inlined, like `held_symbols`, so that the path for a plain atom stays small enough to inline.
[[gnu::noinline]] void ColumnBinding::bind_cell(size_t column, View cell) {
  if (cell.type() == k::type::character) refuse_strings(text("column `", names_[column]));
  if (std::abs(cell.type()) > k::type::time || cell.is_general_list() || cell.is_empty_list()) {
    args::fail_mismatch(text("column `", names_[column]), "an atom or a vector", cell, objects_);
  }
  point(column, std::abs(cell.type()), cell.data(), cell.is_atom() ? 0 : cell.count());
}

inline void ColumnBinding::point(size_t column, int type, const void* items, int64_t width) {
  data::Column& bound = columns_.data()[column];
  bound.type = static_cast<data::Type>(type);
  bound.items = items;
  bound.width = width;
}

}  // namespace kiln::api
