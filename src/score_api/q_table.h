// A q table, keyed or not, as data::Table. Only the columns that are asked for are looked at.
#pragma once

#include <map>
#include <memory>

#include "encoding/table.h"
#include "score_api/plan_call.h"

namespace kiln::api {

bool is_any_table(View value);

inline bool is_enumerated(View value) {
  return std::abs(value.type()) >= k::type::enumeration &&
         std::abs(value.type()) <= k::type::last_enumeration;
}
Value enumerated_values(View enumeration);

[[noreturn]] void refuse_strings(const std::string& column);

class QTable final : public data::Table {
 public:
  // `name` is the argument's, for errors.
  QTable(args::Objects& objects, View table, std::string_view name);

  int64_t rows() const override { return rows_; }
  std::vector<std::string> value_names() const override;
  const data::Column& column(const std::string& name) const override;
  bool has_column(const std::string& name) const {
    return std::ranges::count(named_, name, &Named::name) > 0;
  }

 private:
  struct Named {
    std::string name;
    View items;
  };

  void add_columns(View table);
  data::Column read_column(const std::string& name, View items) const;
  data::Column read_cells(const std::string& name, View list) const;

  Value table_;
  int64_t rows_ = 0;
  size_t keys_ = 0;
  std::vector<Named> named_;
  mutable std::map<std::string, data::Column> read_;
  // What the columns point into, where that is not the table itself.
  mutable std::vector<Value> resolved_;
  mutable std::vector<std::unique_ptr<std::byte[]>> flattened_;
};

}  // namespace kiln::api
