#include "encoding/cells.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "kernels/kernels.h"

namespace kiln::data {
namespace {

constexpr int64_t day_length = 86'400'000'000'000;

int64_t modulo(int64_t value, int64_t divisor) { return (value % divisor + divisor) % divisor; }

// The usual case: a column of floats with no null or infinity.
bool read_floats(const double* items, double origin, std::span<double> numbers) {
  return runtime::kernels().read_doubles(items, std::ssize(numbers), origin, numbers.data());
}

bool read_floats(const float* items, double origin, std::span<double> numbers) {
  return runtime::kernels().read_floats(items, std::ssize(numbers), origin, numbers.data());
}

}  // namespace

bool read_numbers(const Column& column, int64_t component, int64_t origin, int64_t first_row,
                  std::span<double> numbers) {
  const int64_t stride = std::max<int64_t>(column.width, 1);
  return with_items(column, [&]<class Item>(const Item* items) {
    items += first_row * stride + component;
    if constexpr (std::is_floating_point_v<Item>) {
      if (stride == 1 && read_floats(items, static_cast<double>(origin), numbers)) return true;
    }
    bool all_known = true;
    for (double& number : numbers) {
      all_known &= is_known(*items);
      number = number_from(*items, origin);
      items += stride;
    }
    return all_known;
  });
}

bool is_known_at(const Column& column, int64_t row) {
  if (is_text(column.type)) return !category_at(column, row).empty();
  const int64_t count = std::max<int64_t>(column.width, 1);
  return with_items(column, [&]<class Item>(const Item* items) {
    return std::all_of(items + row * count, items + (row + 1) * count, is_known<Item>);
  });
}

std::optional<int64_t> ticks_at(const Column& column, int64_t row) {
  return with_items(column, [&]<class Item>(const Item* items) -> std::optional<int64_t> {
    if (!is_known(items[row])) return std::nullopt;
    if constexpr (std::is_floating_point_v<Item>) {
      const double value = items[row];
      if (column.type == Type::datetime) return std::llround(std::clamp(value, -1e9, 1e9) * 864e5);
      const auto magnitude = std::bit_cast<int64_t>(std::abs(value));
      return value < 0 ? -magnitude : magnitude;
    } else {
      return items[row];
    }
  });
}

bool are_comparable_times(Type left, Type right) {
  return left == right ||
         (is_number(left) && is_number(right) && is_floating(left) == is_floating(right));
}

double time_of_day(const Column& column, int64_t row) {
  const auto ticks = ticks_at(column, row);
  const int64_t in_day = day_length / tick_length(column.type);
  return ticks ? static_cast<double>(modulo(*ticks, in_day)) / static_cast<double>(in_day) : NAN;
}

double day_of_week(const Column& column, int64_t row) {
  const auto ticks = ticks_at(column, row);
  if (!ticks) return NAN;
  const int64_t in_day = day_length / tick_length(column.type);
  const int64_t day = modulo(*ticks, 7 * in_day) / in_day;
  constexpr int64_t saturday = 5;  // as was 2000.01.01
  return static_cast<double>((day + saturday) % 7);
}

int64_t key_at(const Column& column, int64_t index) {
  return with_items(column, [&]<class Item>(const Item* items) -> int64_t {
    if constexpr (std::is_floating_point_v<Item>) {
      // Adding zero turns -0.0 into 0.0.
      return std::isnan(items[index]) ? -1 : std::bit_cast<int64_t>(items[index] + 0.0);
    } else {
      return items[index];
    }
  });
}

std::string category_at(const Column& column, int64_t row) {
  if (column.type == Type::symbol) return static_cast<const char* const*>(column.items)[row];
  return with_items(column, [&]<class Item>(const Item* items) -> std::string {
    const Item item = items[row];
    if (column.type == Type::character) {
      return item == ' ' || item == 0 ? "" : std::string(1, static_cast<char>(item));
    }
    if (!is_known(item)) return "";
    if constexpr (std::is_floating_point_v<Item>) {
      if (item != std::trunc(item) || std::abs(item) > 1e18) {
        std::array<char, 32> digits{};
        return {digits.data(), std::to_chars(digits.begin(), digits.end(), item).ptr};
      }
    }
    return std::to_string(static_cast<int64_t>(item));
  });
}

const char* flaw_at(const Column& column, int64_t row, int64_t component) {
  const bool is_null = with_items(column, [&]<class Item>(const Item* items) {
    const Item item = items[row * std::max<int64_t>(column.width, 1) + component];
    return std::is_floating_point_v<Item> ? std::isnan(item)
                                          : item == std::numeric_limits<Item>::min();
  });
  return is_null ? "a null" : "an infinity";
}

}  // namespace kiln::data
