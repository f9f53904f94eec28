// Each group's latest raw rows. After a swap, a network with other weights and another encoding
// recomputes the group's state from them.
//
// A window's rows are in a ring buffer with one spare slot, so that a tick can be undone by
// resetting a count. A plan that fills nulls, or takes differences across them, looks further back
// than the window. So the rows that leave the ring are folded into summary rows: one with each
// number's last known value and, for logarithms, one with its last positive value.
#pragma once

#include "base/function_ref.h"
#include "plan/group.h"

namespace kiln::plan {

// A row of the columns that RowEncoder::names lists.
struct Row {
  const data::Column* columns;
  int64_t index;     // within those
  int64_t position;  // among the rows of the call, for errors
};

class RowHistory {
 public:
  struct Layout {
    // The name, type and width that each column had in training. A number may come in any type.
    std::vector<data::Column> columns;
    int64_t rows = 0;
    int64_t summaries = 0;
    int64_t item_bytes = 8;  // the most that an item takes
  };

  enum class Part {
    summary,
    // The oldest row, when there are summaries. They may already include it, so it only primes the
    // fills and differences of the next row, and is not fed to the network.
    context,
    window,
  };

  explicit RowHistory(Layout layout);

  const Layout& layout() const { return layout_; }
  int64_t words() const { return (layout_.summaries + ring_rows()) * row_words_; }

  // The row's columns must have the layout's widths.
  void push(Row row, Group& group) const;
  // What the next `push` writes to.
  std::span<int64_t> summaries_of(Group& group) const {
    return std::span(group.history).first(layout_.summaries * row_words_);
  }
  std::span<int64_t> next_row_of(Group& group) const {
    return std::span(group.history).subspan(start_of_row(group.rows), row_words_);
  }
  // Folds a row that is older than the ring into the summaries.
  void summarise(Row row, Group& group) const;
  // Oldest first.
  void each_row(const Group& group, FunctionRef<void(Row, Part)> visit) const;

 private:
  int64_t ring_rows() const { return layout_.rows > 0 ? layout_.rows + 1 : 0; }
  // A row's offset in Group::history. A row has a byte for each column's type, and then its cells.
  int64_t start_of_row(int64_t number) const {
    return (layout_.summaries + number % ring_rows()) * row_words_;
  }
  data::Column cell_in(const int64_t* row, size_t column) const;
  void summarise_cell(const data::Column& given, int64_t index, size_t column, Group& group) const;

  Layout layout_;
  std::vector<int64_t> cell_starts_;
  int64_t row_words_;
};

}  // namespace kiln::plan
