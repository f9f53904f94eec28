#include "encoding/roles.h"

#include <algorithm>

#include "encoding/encoding.h"

namespace kiln::data {
namespace {

void check_distinct(const std::vector<std::string>& names, std::string_view option) {
  std::vector<std::string> sorted = names;
  std::ranges::sort(sorted);
  const auto repeat = std::ranges::adjacent_find(sorted);
  if (repeat != sorted.end()) fail(option, " lists `", *repeat, " twice");
}

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

void Roles::finish() const {
  check_distinct(x, "x");
  check_distinct(y, "y");
  check_distinct(by, "by");
  for (const auto& [column, methods] : encode) {
    check_distinct(methods, "encode");
    for (const std::string& method : methods) method_named(method);
  }
}

Roles Roles::completed(const Table& table) const {
  Roles roles = *this;
  std::vector<std::string> spare = table.value_names();
  std::erase_if(spare, [&](const std::string& name) {
    if (lists(x, name) || lists(y, name)) return true;
    return !encode.contains(name) &&
           (lists(by, name) || name == time || name == weight || name == scaleby);
  });
  if (y.empty()) {
    if (spare.empty()) fail("no column is left to be the target: name one with the option y");
    roles.y = {spare.back()};
    spare.pop_back();
  }
  if (x.empty()) roles.x = spare;
  if (roles.x.empty()) fail("no column is left to be a feature: name some with the option x");
  for (const auto& [column, methods] : encode) {
    if (lists(roles.x, column) || lists(roles.y, column)) continue;
    fail("encode names `", column, ", which is in neither x nor y");
  }
  return roles;
}

bool Roles::looks_back() const {
  const auto has_change = [](const auto& entry) {
    return lists(entry.second, "change") || lists(entry.second, "logreturn");
  };
  return window > 1 || nulls == "fill" || std::ranges::any_of(encode, has_change);
}

}  // namespace kiln::data
