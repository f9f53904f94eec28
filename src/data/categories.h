// Turns the items of a column into the positions of their categories.
#pragma once

#include <c10/util/flat_hash_map.h>

#include "base/hash.h"
#include "data/cells.h"
#include "data/encoding.h"

namespace kiln::data {

// The position among a field's categories, or -1.
int32_t category_position(const Field& field, const std::string& name);

// Symbols sort by their bytes, and anything else by value.
bool category_precedes(Type type, const std::string& left, const std::string& right);

// A category as q would show it. A temporal one is kept as its count of ticks.
std::string category_label(Type type, const std::string& name);

// Positions for the rows of a column. Each distinct item is named and sought only once.
class CategoryReader {
 public:
  CategoryReader(const Field& field, const Table& table)
      : field_(field), column_(field.column_in(table)) {}

  int32_t position_at(int64_t row) {
    const auto [entry, is_new] = known_.emplace(key_at(column_, row), 0);
    if (is_new) entry->second = category_position(field_, category_at(column_, row));
    return entry->second;
  }

 private:
  const Field& field_;
  const Column& column_;
  ska::flat_hash_map<int64_t, int32_t, DataHash> known_;
};

}  // namespace kiln::data
