// The names of a table's columns in order, from symbols or from the table itself.
#pragma once

#include "args/codec.h"

namespace kiln::args {

struct ColumnNames {
  std::vector<std::string> names;
};

template <>
struct Codec<ColumnNames> {
  static std::string expected() { return "column names or a table"; }

  static std::optional<ColumnNames> read(View value, Objects& objects) {
    if (value.is_dictionary() && value.keys().is_table() && value.values().is_table()) {
      auto all = read(value.keys(), objects);
      const auto rest = read(value.values(), objects);
      if (!all || !rest) return std::nullopt;
      all->names.insert(all->names.end(), rest->names.begin(), rest->names.end());
      return all;
    }
    auto names = (value.is_table() ? value.keys() : value).symbols();
    return names ? std::optional(ColumnNames{std::move(*names)}) : std::nullopt;
  }

  static Value write(const ColumnNames& item) { return k::symbols(item.names); }
  static Value absent() { return k::List().general(); }
};

}  // namespace kiln::args
