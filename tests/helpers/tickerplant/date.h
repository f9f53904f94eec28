// q's dates, which count days from 2000.01.01.
#pragma once

#include <charconv>

#include "object.h"

namespace tick {

// 2024.01.02
inline std::string date_text(int date) {
  return std::to_string(kdb::dj(date)).insert(6, ".").insert(4, ".");
}

inline int read_date(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '.');
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const int month = number / 100 % 100, day = number % 100;
  if (digits.size() != 8 || month < 1 || month > 12) throw Error(std::string(text));
  const int date = kdb::ymd(number / 10'000, month, day);
  if (kdb::dj(date) != number) throw Error(std::string(text));
  return date;
}

}  // namespace tick
