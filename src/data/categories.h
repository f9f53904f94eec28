// Turns the items of a column into the positions of their categories.
#pragma once

#include <c10/util/flat_hash_map.h>

#include <unordered_map>

#include "base/hash.h"
#include "data/cells.h"
#include "data/encoding.h"

namespace kiln::data {

// The position among a feature's categories, which are sorted, or -1.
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
  // For a target, whose classes may be in any order.
  static CategoryReader of_classes(const Field& target, const Table& table);

  int32_t position_at(int64_t row) {
    const auto [entry, is_new] = known_.emplace(key_at(column_, row), 0);
    if (is_new) entry->second = position_of(category_at(column_, row));
    return entry->second;
  }

 private:
  int32_t position_of(const std::string& name) const;

  const Field& field_;
  const Column& column_;
  ska::flat_hash_map<int64_t, int32_t, DataHash> known_;
  std::unordered_map<std::string_view, int32_t> classes_;  // empty for a feature
};

}  // namespace kiln::data
