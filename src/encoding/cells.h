// Reading a column's items as numbers, times and categories, with q's nulls and infinities. An item
// is "known" if it is neither null nor infinite.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "encoding/table.h"

namespace kiln::data {

// Calls `visit` with the items as the C++ type that stores them. Symbols and guids come as longs.
template <class Visit>
decltype(auto) with_items(const Column& column, Visit&& visit) {
  switch (column.type) {
    case Type::boolean:
    case Type::byte:
    case Type::character:
      return visit(static_cast<const uint8_t*>(column.items));
    case Type::int16:
      return visit(static_cast<const int16_t*>(column.items));
    case Type::real:
      return visit(static_cast<const float*>(column.items));
    case Type::float64:
    case Type::datetime:
      return visit(static_cast<const double*>(column.items));
    case Type::int64:
    case Type::timestamp:
    case Type::timespan:
    case Type::symbol:
    case Type::guid:
      return visit(static_cast<const int64_t*>(column.items));
    default:
      return visit(static_cast<const int32_t*>(column.items));
  }
}

// Neither null nor infinite.
template <class Item>
bool is_known(Item item) {
  constexpr Item infinity = std::numeric_limits<Item>::max();
  if constexpr (std::is_floating_point_v<Item>) return std::isfinite(item);
  return std::is_unsigned_v<Item> || (item < infinity && item > -infinity);
}

// An item as a double: q's nulls become NaN, and its infinities become the double's.
template <class Item>
double number_as_is(Item item) {
  if (std::is_floating_point_v<Item> || is_known(item)) return static_cast<double>(item);
  return item == std::numeric_limits<Item>::min() ? NAN : std::copysign(HUGE_VAL, item);
}

// item - origin, or NaN. Integers are subtracted first, as a double cannot hold a timestamp.
template <class Item>
double number_from(Item item, int64_t origin) {
  if (!is_known(item)) return NAN;
  if constexpr (std::is_integral_v<Item>) {
    int64_t difference = 0;
    if (!__builtin_sub_overflow(item, origin, &difference)) return static_cast<double>(difference);
  }
  return static_cast<double>(item) - static_cast<double>(origin);
}

// `number_from` for consecutive rows, at position `component` within each cell (0 for atoms).
// Returns whether all were known.
bool read_numbers(const Column& column, int64_t component, int64_t origin, int64_t first_row,
                  std::span<double> numbers);

// Whether a row's cell has a value: no part of it is null or infinite.
bool is_known_at(const Column& column, int64_t row);

// A long that sorts as the items do: for a temporal type, its underlying count (milliseconds for a
// datetime). Empty for a null or an infinity.
std::optional<int64_t> ticks_at(const Column& column, int64_t row);

// Whether `ticks_at` gives times of these two types in the same units.
bool are_comparable_times(Type left, Type right);

// The fraction of the day that has passed, and the day of the week with Monday as 0. Both are NaN
// for a null or an infinity.
double time_of_day(const Column& column, int64_t row);
double day_of_week(const Column& column, int64_t row);

// A cheap hash key, which is equal for equal items. A guid occupies two indices.
int64_t key_at(const Column& column, int64_t index);

// An item's category name, which is the same in every numeric type. Empty for a null or infinity.
std::string category_at(const Column& column, int64_t row);

// "a null" or "an infinity", for an item that is not known.
const char* flaw_at(const Column& column, int64_t row, int64_t component);

}  // namespace kiln::data
