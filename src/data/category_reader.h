// Maps a column's items to the positions of their categories.
#pragma once

#include <c10/util/flat_hash_map.h>

#include <unordered_map>

#include "base/hash.h"
#include "encoding/categories.h"

namespace kiln::data {

// Caches its results, so that each distinct item is named and looked up only once.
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
