// A dictionary from symbols to one or more symbols each.
#pragma once

#include <map>

#include "args/codec.h"
#include "k/items.h"

namespace kiln::args {

using NamedLists = std::map<std::string, std::vector<std::string>>;

template <>
struct Codec<NamedLists> {
  static std::string expected() { return "a dictionary of symbols"; }

  static std::optional<NamedLists> read(View value, Objects&) {
    NamedLists lists;
    if (value.is_null()) return lists;
    if (!k::Entries::fits(value)) return std::nullopt;
    for (const auto& [name, listed] : k::Entries(value)) {
      const auto symbols = listed.symbols();
      if (!symbols || symbols->empty()) return std::nullopt;
      lists[name].insert(lists[name].end(), symbols->begin(), symbols->end());
    }
    return lists;
  }

  static Value write(const NamedLists& lists) {
    k::Dictionary result;
    for (const auto& [name, symbols] : lists) result.add(name, k::symbols(symbols));
    return std::move(result).finish();
  }
};

}  // namespace kiln::args
