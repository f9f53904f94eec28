// Points a plan's columns at the caller's data, in whichever form that comes.
#pragma once

#include "plan/plan.h"
#include "runtime/scratch_vector.h"
#include "score_api/q_table.h"

namespace kiln::api {

class ColumnBinding {
 public:
  // `x` is a row, a table, or a list: of rows or, with the option `columns`, of columns.
  ColumnBinding(args::Objects& objects, const plan::Setup& setup, k::View x);

  // Whether the result is to be an atom or a dictionary, and not a list or a table.
  bool is_one_row() const { return form_ == Form::one_row; }
  int64_t count() const { return count_; }
  // The result is valid until the next call.
  plan::Row row(int64_t index);

 private:
  enum class Form {
    one_row,
    rows,
    flat_columns,  // which are bound once, for all the rows
    cells,         // columns of vectors, or atoms that stand for columns
  };

  void bind_row(k::View row);
  void bind_dictionary(k::View row);
  void bind_table(k::View table);
  void bind_columns(k::View list);
  void bind_whole_table(k::View table);
  void take_column(size_t column, k::View items);
  void check_types_of_empty_columns();
  void check_has_all_columns(k::View list) const;
  bool is_one_row_of_columns(k::View list);

  size_t position_among(k::View keys, size_t column, size_t guess);
  size_t position_out_of_order(std::span<const char* const> names, size_t column);
  k::View resolved(k::View value);
  k::View held_symbols(k::View enumeration);
  void bind_item(size_t column, k::View list, int64_t index);
  void bind_cell(size_t column, k::View cell);
  void point(size_t column, int type, const void* items, int64_t width);

  args::Objects& objects_;
  const plan::Setup& setup_;
  const std::vector<const char*>& names_;
  const k::View x_;
  Form form_ = Form::one_row;
  int64_t count_ = 1;
  runtime::ScratchVector<data::Column> columns_;
  std::optional<runtime::ScratchVector<kdb::K>> lists_;  // each column of a batch, as q has it
  // Filled once a name is out of order: each column's index in the names `searched_`.
  std::optional<runtime::ScratchVector<size_t>> positions_;
  const char* const* searched_ = nullptr;
  std::vector<k::Value> held_;
  std::optional<QTable> whole_;
};

}  // namespace kiln::api
