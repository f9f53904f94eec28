#include "encoding/categories.h"

#include <charconv>
#include <chrono>
#include <functional>
#include <iomanip>

namespace kiln::data {
namespace {

double category_value(const std::string& name) {
  double value = 0;
  std::from_chars(name.data(), name.data() + name.size(), value);
  return value;
}

constexpr int64_t nanoseconds_in_day = 86'400'000'000'000;

std::string padded(int64_t number, int digits) {
  return text(std::setfill('0'), std::setw(digits), number);
}

// Rounds down, so that the remainder is never negative.
std::pair<int64_t, int64_t> divided_down(int64_t value, int64_t divisor) {
  const bool borrows = value % divisor < 0;
  return {value / divisor - borrows, value % divisor + borrows * divisor};
}

std::string date_label(int64_t days_since_2000) {
  using namespace std::chrono;
  const year_month_day date(sys_days(2000y / January / 1) + days(days_since_2000));
  return text(padded(static_cast<int>(date.year()), 4), '.',
              padded(static_cast<unsigned>(date.month()), 2), '.',
              padded(static_cast<unsigned>(date.day()), 2));
}

// "09:30", "09:30:00" or "09:30:00.000", as the type's ticks call for.
std::string clock_label(int64_t ticks, Type type) {
  if (type == Type::minute) return padded(ticks / 60, 2) + ':' + padded(ticks % 60, 2);
  const int64_t in_second = 1'000'000'000 / tick_length(type);
  const int64_t seconds = ticks / in_second;
  std::string whole = clock_label(seconds / 60, Type::minute) + ':' + padded(seconds % 60, 2);
  if (type == Type::second) return whole;
  return whole + '.' + padded(ticks % in_second, in_second == 1000 ? 3 : 9);
}

}  // namespace

std::string category_label(Type type, const std::string& name) {
  if (!is_temporal(type)) return name;
  int64_t ticks = 0;
  std::from_chars(name.data(), name.data() + name.size(), ticks);
  constexpr int64_t most_days = 3'000'000;  // beyond the year 9999, which q cannot show either
  const bool counts_days = type == Type::date || type == Type::datetime;
  if (ticks == INT64_MIN || (counts_days && !(std::abs(category_value(name)) < most_days))) {
    return name;
  }
  if (type == Type::date) return date_label(ticks);
  if (type == Type::month) {
    const auto [years, month] = divided_down(ticks, 12);
    return padded(2000 + years, 4) + '.' + padded(month + 1, 2);
  }
  if (type == Type::datetime) ticks = std::llround(category_value(name) * 864e5);
  const int64_t in_day = nanoseconds_in_day / tick_length(type);
  if (has_date(type)) {
    const auto [days, rest] = divided_down(ticks, in_day);
    return date_label(days) + (type == Type::datetime ? 'T' : 'D') + clock_label(rest, type);
  }
  const std::string sign = ticks < 0 ? "-" : "";
  ticks = std::abs(ticks);
  if (type != Type::timespan) return sign + clock_label(ticks, type);
  return text(sign, ticks / in_day, 'D', clock_label(ticks % in_day, type));
}

bool category_precedes(Type type, const std::string& left, const std::string& right) {
  if (is_text(type)) return left < right;
  // Two distinct longs may round to one double, so the text breaks ties.
  return std::pair(category_value(left), left) < std::pair(category_value(right), right);
}

int32_t category_position(const Field& field, const std::string& name) {
  const auto found = std::ranges::lower_bound(field.categories, name,
                                              std::bind_front(category_precedes, field.type));
  if (found == field.categories.end() || *found != name) return -1;
  return static_cast<int32_t>(found - field.categories.begin());
}

}  // namespace kiln::data
