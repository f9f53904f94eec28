// Some of a table's rows, as a table. Only the columns that are asked for are copied.
#pragma once

#include <map>

#include "encoding/table.h"

namespace kiln::data {

class PickedRows final : public Table {
 public:
  // `whole` must outlive this object.
  PickedRows(const Table& whole, std::vector<int32_t> rows)
      : whole_(whole), rows_(std::move(rows)) {}

  int64_t rows() const override { return std::ssize(rows_); }
  std::vector<std::string> value_names() const override { return whole_.value_names(); }
  const Column& column(const std::string& name) const override;

 private:
  struct Copy {
    Column column;
    std::vector<int64_t> storage;
  };

  const Table& whole_;
  const std::vector<int32_t> rows_;
  mutable std::map<std::string, Copy> copies_;
};

}  // namespace kiln::data
