#include "data/groups.h"

#include <c10/util/flat_hash_map.h>

#include "base/hash.h"
#include "encoding/cells.h"
#include "tensor/memory.h"

namespace kiln::data {

Groups::Groups(const Table& table, const Roles& roles) {
  for (const std::string& name : roles.by) {
    const Column& column = table.column(name);
    if (column.width > 0) fail("by needs atoms, and ", table.name_of(name), " holds vectors");
    const int64_t keys = column.type == Type::guid ? 2 : 1;
    for (int64_t part = 0; part < keys; ++part) divide(column, table.rows(), keys, part);
  }
  if (roles.time) check_order(table, time_column(table, *roles.time), !roles.by.empty());
}

void Groups::divide(const Column& column, int64_t rows, int64_t stride, int64_t offset) {
  using Key = std::pair<int32_t, int64_t>;
  ska::flat_hash_map<Key, int32_t, DataHash> known;
  if (ids_.empty()) ids_ = tensor::large_vector<int32_t>(rows);
  Key last{-1, 0};
  int32_t id = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const Key key{ids_[row], key_at(column, row * stride + offset)};
    // A historical table has long runs of one group.
    if (key != last) id = known.emplace(key, static_cast<int32_t>(known.size())).first->second;
    last = key;
    ids_[row] = id;
  }
  count_ = static_cast<int32_t>(known.size());
}

void Groups::check_order(const Table& table, const Column& time, bool has_by) const {
  std::vector<int64_t> latest(count_, INT64_MIN);
  for (int64_t row = 0; row < table.rows(); ++row) {
    const int64_t now = time_at(table, time, row);
    if (now < std::exchange(latest[of(row)], now)) {
      fail(table.name_of(time.name), " is out of order at row ", row,
           has_by ? ", within its group" : "", ": sort the table by it",
           has_by ? "" : ", or name its groups with the option by");
    }
  }
}

std::vector<int64_t> row_keys(const Table& table, const std::vector<std::string>& columns) {
  std::vector<int64_t> keys = tensor::large_vector<int64_t>(columns.empty() ? 0 : table.rows());
  for (const std::string& name : columns) {
    const Column& column = table.column(name);
    if (column.width > 0)
      fail("rows are grouped by atoms, and ", table.name_of(name), " holds vectors");
    for (int64_t row = 0; row < table.rows(); ++row) {
      Hasher hasher(keys[row]);
      GroupKey parts;
      column.type == Type::symbol
          ? void(hasher.add(static_cast<const char* const*>(column.items)[row]))
          : add_to_key(parts, column, row);
      for (const int64_t part : parts) hasher.add(part);
      keys[row] = static_cast<int64_t>(hasher.result());
    }
  }
  return keys;
}

const Column& time_column(const Table& table, const std::string& name) {
  const Column& column = table.column(name);
  if (!has_order(column)) {
    fail("time needs temporal or numeric atoms, and ", table.name_of(name), " has none");
  }
  return column;
}

int64_t time_at(const Table& table, const Column& time, int64_t row) {
  if (const auto ticks = ticks_at(time, row)) return *ticks;
  fail(table.name_of(time.name), " gives the order of the rows, and has ",
       describe_missing(time, row, 0), " at row ", row);
}

}  // namespace kiln::data
