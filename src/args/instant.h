// A date or a time, of any of q's temporal types.
#pragma once

#include "args/codec.h"

namespace kiln::args {

struct Instant {
  int type;  // numbered as in q
  int64_t count;
};

template <>
struct Codec<Instant> {
  static std::string expected() { return "a date or a time"; }

  static std::optional<Instant> read(View value, Objects&) {
    const int type = -value.type();
    if (type < k::type::timestamp || type > k::type::time) return std::nullopt;
    const kdb::K atom = value.raw();
    if (type == k::type::datetime) {
      constexpr double most_days = 100'000;  // that a timestamp can hold
      if (!(std::abs(atom->f) < most_days)) return std::nullopt;
      return Instant{k::type::timestamp, std::llround(atom->f * 864e5) * 1'000'000};
    }
    const bool is_long = k::item_size(type) == sizeof(int64_t);
    if (is_long ? atom->j == kdb::null_long : atom->i == INT32_MIN) return std::nullopt;
    return Instant{type, is_long ? atom->j : atom->i};
  }

  static Value write(Instant item) {
    const auto narrow = static_cast<int32_t>(item.count);
    const bool is_long = k::item_size(item.type) == sizeof(int64_t);
    return k::atom(item.type, is_long ? static_cast<const void*>(&item.count) : &narrow);
  }
};

}  // namespace kiln::args
