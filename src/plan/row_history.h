// Each group's latest rows as they were given, before any scaling. From them a plan with other
// weights and another encoding can compute the group's state again.
//
// The rows of a window lie in a ring. It has one place more than it needs, so that a tick can be
// undone by resetting a count. A plan that fills nulls, or takes changes across them, looks further
// back than the window. For it, the rows that leave the ring are summarised in a row of the last
// known value of each number and, for logarithms, a row of the last positive one.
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
    // The oldest row, when there are summaries. They may include it already, so it can only lead
    // up to the next row.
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
  // Takes in a row from before those of the ring.
  void summarise(Row row, Group& group) const;
  // Oldest first.
  void each_row(const Group& group, FunctionRef<void(Row, Part)> visit) const;

 private:
  int64_t ring_rows() const { return layout_.rows > 0 ? layout_.rows + 1 : 0; }
  // Among a group's words. A row has a byte for each column's type, and then its cells.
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
