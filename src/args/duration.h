// A length of time, from a timespan, minute, second or time.
#pragma once

#include <chrono>

#include "args/codec.h"

namespace kiln::args {

template <>
struct Codec<std::chrono::nanoseconds> {
  static std::string expected() { return "a timespan"; }

  static std::optional<std::chrono::nanoseconds> read(View value, Objects&) {
    using namespace std::chrono;
    const kdb::K atom = value.raw();
    if (value.type() == -k::type::timespan && atom->j >= 0) return nanoseconds(atom->j);
    if (value.type() == -k::type::time && atom->i >= 0) return milliseconds(atom->i);
    if (value.type() == -k::type::second && atom->i >= 0) return seconds(atom->i);
    constexpr int32_t most_minutes = duration_cast<minutes>(nanoseconds::max()).count();
    if (value.type() != -k::type::minute || atom->i < 0) return std::nullopt;
    return minutes(std::min(atom->i, most_minutes));
  }

  static Value write(std::chrono::nanoseconds item) {
    const int64_t count = item.count();
    return k::atom(k::type::timespan, &count);
  }
};

}  // namespace kiln::args
