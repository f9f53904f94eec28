// Scoring a fitted model: rows or tables in, and what `predict` would give out.
#include "api/plans/scoring.h"
#include "api/tables/predictions.h"
#include "api/tables/q_table.h"
#include "runtime/lease.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

// Points the plan's columns at the caller's data.
class ColumnBinding {
 public:
  ColumnBinding(Call& call, const plan::Plan& plan)
      : call_(call), plan_(plan), names_(plan.column_names()), columns_(names_.size()) {}

  const data::Column* columns() { return columns_.data(); }

  void bind_dictionary(View row) {
    const View values = resolved(row.values());
    if (!values.is_list()) call_.mismatch("a row's values", "a list", values);
    const View keys = row.keys();
    size_t place = 0;
    for (size_t i = 0; i < names_.size(); ++i) {
      place = place_among(keys, i, place);
      bind_item(i, values, static_cast<int64_t>(place++));
    }
  }

  // The values alone, in the plan's order.
  void bind_list(View row) {
    row = resolved(row);
    if (!row.is_list() || row.count() != std::ssize(names_)) {
      fail("a row must be a dictionary, or the values of `",
           joined({names_.begin(), names_.end()}, "`"), ", got ", call_.describe(row));
    }
    for (int64_t i = 0; i < row.count(); ++i) bind_item(i, row, i);
  }

  // Returns the number of rows.
  int64_t bind_table(View table) {
    bool is_plain = table.is_table() && table.values().is_general_list();
    int64_t rows = 0;
    for (size_t i = 0, place = 0; is_plain && i < names_.size(); ++i) {
      place = place_among(table.keys(), i, place);
      const View column = table.values().child(static_cast<int64_t>(place++));
      is_plain = column.is_simple_list();
      if (is_plain) point(i, column.type(), column.data(), 0);
      rows = column.count();
    }
    if (is_plain) return rows;
    const QTable& general = general_.emplace(call_, table, "the second argument");
    for (size_t i = 0; i < names_.size(); ++i) columns_.data()[i] = general.column(names_[i]);
    return general.rows();
  }

 private:
  // Names usually come in the plan's order, so the place after the last one's is tried first.
  size_t place_among(View keys, size_t column, size_t guess) {
    const std::span names(kdb::items<const char*>(keys.raw()), static_cast<size_t>(keys.raw()->n));
    if (guess < names.size() && names[guess] == names_[column]) return guess;
    return place_out_of_order(names, column);
  }

  // A few names are quickest searched. Many are all looked up once, or a row would take quadratic
  // time.
  [[gnu::noinline]] size_t place_out_of_order(std::span<const char* const> names, size_t column) {
    constexpr size_t most_searched = 64;
    size_t place = names.size();
    if (names.size() <= most_searched) {
      place = std::ranges::find(names, names_[column]) - names.begin();
    } else {
      size_t* places = (places_ ? *places_ : places_.emplace(names_.size())).data();
      if (std::exchange(searched_, names.data()) != names.data()) {
        std::fill_n(places, names_.size(), names.size());
        for (size_t i = names.size(); i-- > 0;) {
          if (const auto own = plan_.column_named(names[i])) places[*own] = i;
        }
      }
      place = places[column];
    }
    if (place == names.size()) fail("column `", names_[column], " is missing");
    return place;
  }

  View resolved(View value) { return is_enumerated(value) ? held_symbols(value) : value; }

  [[gnu::noinline]] View held_symbols(View enumeration) {
    return held_.emplace_back(enumerated_values(enumeration));
  }

  void bind_item(size_t column, View list, int64_t index) {
    if (list.is_simple_list()) {
      return point(column, list.type(),
                   kdb::items<char>(list.raw()) + index * k::item_size(list.type()), 0);
    }
    const View given = list.child(index);
    if (given.is_atom() && -given.type() <= k::type::time) {
      return point(column, -given.type(), given.data(), 0);
    }
    bind_cell(column, resolved(given));
  }

  // This and `held_symbols` are kept apart, so that the path of a plain atom is small and inlined.
  [[gnu::noinline]] void bind_cell(size_t column, View cell) {
    if (cell.type() == k::type::character) refuse_strings(text("column `", names_[column]));
    if (std::abs(cell.type()) > k::type::time || cell.is_general_list() || cell.is_empty_list()) {
      call_.mismatch(text("column `", names_[column]), "an atom or a vector", cell);
    }
    point(column, std::abs(cell.type()), cell.data(), cell.is_atom() ? 0 : cell.count());
  }

  void point(size_t index, int type, const void* items, int64_t width) {
    data::Column& column = columns_.data()[index];
    column.type = static_cast<data::Type>(type);
    column.items = items;
    column.width = width;
  }

  Call& call_;
  const plan::Plan& plan_;
  const std::vector<const char*>& names_;
  runtime::Lease<data::Column> columns_;
  // Once a name has been out of order: where each column is among `searched_`.
  std::optional<runtime::Lease<size_t>> places_;
  const char* const* searched_ = nullptr;
  std::vector<Value> held_;
  std::optional<QTable> general_;
};

bool is_named_row(View x) { return x.is_dictionary() && x.keys().type() == k::type::symbol; }

// A list of rows, and not one row whose first value is a vector.
bool is_list_of_rows(const plan::Plan& plan, View x) {
  if (!x.is_general_list()) return false;
  if (x.count() == 0 || is_named_row(x.child(0))) return true;
  return plan.encoding()->features.front().width > 0 ? x.child(0).is_general_list()
                                                     : !x.child(0).is_atom();
}

}  // namespace

Value score_rows(Call& call, plan::Plan& plan, View x) {
  ColumnBinding binding(call, plan);
  const bool is_table = is_any_table(x);
  const bool is_list = !is_table && is_list_of_rows(plan, x);
  const int64_t count = is_table ? binding.bind_table(x) : is_list ? x.count() : 1;
  const auto row_at = [&](int64_t i) {
    if (is_table) return plan::Row{binding.columns(), i, i};
    const View row = is_list ? x.child(i) : x;
    is_named_row(row) ? binding.bind_dictionary(row) : binding.bind_list(row);
    return plan::Row{binding.columns(), 0, i};
  };

  // Of a type of its own, since the plan leases doubles too.
  struct Result {
    double value;
  };
  if (count > 1) tensor::check_dense_fits({count, 2 * plan.result_width()}, at::kDouble);
  const auto size = static_cast<size_t>(count * plan.result_width());
  runtime::Lease<Result> lease(size);
  const std::span results(reinterpret_cast<double*>(lease.data()), size);
  const auto to_q = plan.gives_probabilities() ? probabilities_to_q : predictions_to_q;
  std::optional<Value> made;
  plan.score_rows(count, row_at, results.data(),
                  [&] { made = to_q(*plan.encoding(), results, count); });

  Value all = made ? std::move(*made) : k::null();
  if (is_table || is_list) return all;
  const View only = all;
  return only.is_simple_list() ? k::atom(only.type(), only.data())
                               : Value::retain(k::Items(only)[0]);
}

}  // namespace kiln::api
