#include "encoding/group_key.h"

#include "encoding/cells.h"

namespace kiln::data {

void add_to_key(GroupKey& key, const Column& column, int64_t row) {
  if (column.type == Type::guid) {
    key.push_back(key_at(column, 2 * row));
    key.push_back(key_at(column, 2 * row + 1));
    return;
  }
  key.push_back(with_items(column, [&]<class Item>(const Item* items) -> int64_t {
    const Item item = items[row];
    if constexpr (std::is_floating_point_v<Item>) {
      if (std::isnan(item)) return INT64_MIN;
      if (item != std::trunc(item) || std::abs(item) > 1e18) return key_at(column, row);
    } else if (std::is_signed_v<Item> && item == std::numeric_limits<Item>::min()) {
      return INT64_MIN;
    }
    return static_cast<int64_t>(item);
  }));
}

}  // namespace kiln::data
