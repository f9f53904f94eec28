#include "plan/row_history.h"

#include <bit>
#include <cstring>

#include "encoding/cells.h"

namespace kiln::plan {
namespace {

int64_t items_in(const data::Column& column) { return std::max<int64_t>(column.width, 1); }
int64_t words_for(int64_t bytes) { return (bytes + 7) / 8; }

uint8_t* types_in(int64_t* row) { return reinterpret_cast<uint8_t*>(row); }

[[gnu::always_inline]] inline void copy_cell(const data::Column& column, int64_t index,
                                             void* cell) {
  data::with_items(column, [&](const auto* items) {
    if (column.width == 0) return void(std::memcpy(cell, items + index, sizeof *items));
    std::memcpy(cell, items + index * column.width, column.width * sizeof *items);
  });
}

// In place, and so from the last item to the first.
void widen_to_doubles(const data::Column& column, int64_t* cell) {
  data::with_items(column, [&]<class Item>(const Item*) {
    for (int64_t i = items_in(column); i-- > 0;) {
      Item item;
      std::memcpy(&item, reinterpret_cast<const char*>(cell) + i * sizeof item, sizeof item);
      cell[i] = std::bit_cast<int64_t>(data::number_as_is(item));
    }
  });
}

}  // namespace

RowHistory::RowHistory(Layout layout)
    : layout_(std::move(layout)), row_words_(words_for(std::ssize(layout_.columns))) {
  for (const data::Column& column : layout_.columns) {
    cell_starts_.push_back(row_words_);
    row_words_ += words_for(items_in(column) * layout_.item_bytes);
  }
}

data::Column RowHistory::cell_in(const int64_t* row, size_t column) const {
  return {.type = static_cast<data::Type>(reinterpret_cast<const uint8_t*>(row)[column]),
          .items = row + cell_starts_[column],
          .width = layout_.columns[column].width};
}

void RowHistory::push(Row row, Group& group) const {
  const size_t columns = cell_starts_.size();
  if (layout_.summaries > 0 && group.rows >= layout_.rows) {
    const int64_t* leaving = &group.history[start_of_row(group.rows - layout_.rows)];
    for (size_t i = 0; i < columns; ++i) summarise_cell(cell_in(leaving, i), 0, i, group);
  }
  int64_t* target = &group.history[start_of_row(group.rows++)];
  const int64_t* starts = cell_starts_.data();
  for (size_t i = 0; i < columns; ++i) {
    const data::Column& column = row.columns[i];
    if (column.type == data::Type::float64 && column.width == 0) [[likely]] {
      std::memcpy(target + starts[i], static_cast<const double*>(column.items) + row.index, 8);
    } else {
      copy_cell(column, row.index, target + starts[i]);
    }
    types_in(target)[i] = static_cast<uint8_t>(column.type);
  }
}

void RowHistory::summarise(Row row, Group& group) const {
  for (size_t i = 0; i < cell_starts_.size(); ++i) {
    summarise_cell(row.columns[i], row.index, i, group);
  }
}

// The last summary row keeps known values. If there are two, the first keeps positive values.
void RowHistory::summarise_cell(const data::Column& given, int64_t index, size_t column,
                                Group& group) const {
  const int64_t count = items_in(given);
  data::with_items(given, [&]<class Item>(const Item* items) {
    items += index * count;
    for (int64_t summary = 0; summary < layout_.summaries; ++summary) {
      int64_t* row = &group.history[summary * row_words_];
      uint8_t& type = types_in(row)[column];
      int64_t* cell = row + cell_starts_[column];
      const auto counts = [&](Item item) {
        return data::is_known(item) && (summary + 1 == layout_.summaries || item > 0);
      };
      if (type == 0 || data::is_text(given.type) || std::all_of(items, items + count, counts)) {
        type = static_cast<uint8_t>(given.type);
        copy_cell(given, index, cell);
        continue;
      }
      // Only some items of a vector qualify. If the stored ones have another type, both become
      // doubles.
      const bool is_alike = type == static_cast<uint8_t>(given.type);
      for (int64_t i = 0; i < count; ++i) {
        if (!counts(items[i])) continue;
        if (is_alike) {
          std::memcpy(reinterpret_cast<char*>(cell) + i * sizeof(Item), items + i, sizeof(Item));
          continue;
        }
        if (type != static_cast<uint8_t>(data::Type::float64)) {
          widen_to_doubles(cell_in(row, column), cell);
        }
        type = static_cast<uint8_t>(data::Type::float64);
        cell[i] = std::bit_cast<int64_t>(static_cast<double>(items[i]));
      }
    }
  });
}

void RowHistory::each_row(const Group& group, FunctionRef<void(Row, Part)> visit) const {
  std::vector<data::Column> cells(cell_starts_.size());
  const auto visit_at = [&](int64_t start, Part part) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = cell_in(&group.history[start], i);
    visit({cells.data(), 0, 0}, part);
  };
  const bool has_summaries = layout_.summaries > 0 && group.history[0] != 0;
  for (int64_t i = 0; has_summaries && i < layout_.summaries; ++i) {
    visit_at(i * row_words_, Part::summary);
  }
  const int64_t oldest = std::max<int64_t>(group.rows - layout_.rows, 0);
  for (int64_t i = oldest; i < group.rows; ++i) {
    visit_at(start_of_row(i), has_summaries && i == oldest ? Part::context : Part::window);
  }
}

}  // namespace kiln::plan
