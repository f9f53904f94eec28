// A q table as the layers below `api` see it: named columns over borrowed memory.
// Columns are read on the calling thread only, since q may decompress them as they are touched.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"

namespace kiln::data {

// q's types, with q's type numbers.
enum class Type {
  boolean = 1,
  guid,
  byte = 4,
  int16,
  int32,
  int64,
  real,
  float64,
  character,
  symbol,
  timestamp,
  month,
  date,
  datetime,
  timespan,
  minute,
  second,
  time,
};

const char* type_name(Type type);
Type type_named(std::string_view name);

inline bool is_type_number(int number) {
  return number >= static_cast<int>(Type::boolean) && number <= static_cast<int>(Type::time) &&
         number != 3;
}
inline bool is_floating(Type type) { return type == Type::real || type == Type::float64; }
inline bool is_number(Type type) { return type != Type::guid && type <= Type::float64; }
inline bool is_text(Type type) { return type == Type::character || type == Type::symbol; }
inline bool is_temporal(Type type) { return type >= Type::timestamp; }
inline bool has_date(Type type) {
  return type == Type::timestamp || type == Type::date || type == Type::datetime;
}
inline bool has_clock(Type type) { return type == Type::timestamp || type >= Type::datetime; }

// Nanoseconds in one unit of a temporal type (a datetime's is a millisecond). 0 for a month, and
// for a type that is not temporal.
int64_t tick_length(Type type);

struct Column {
  std::string name;
  Type type = Type::float64;
  const void* items = nullptr;  // row after row
  int64_t width = 0;            // of a cell that is a vector, and 0 for atoms
};

// Whether a column of one type is accepted in place of another. Temporal types must match
// exactly, since their units differ.
inline bool can_stand_for(Type given, Type expected) {
  return given == expected || (is_number(given) && is_number(expected)) ||
         (is_text(given) && is_text(expected));
}

inline bool can_stand_for(const Column& given, const Column& expected) {
  return given.width == expected.width && can_stand_for(given.type, expected.type);
}

inline bool has_order(const Column& column) {
  return column.width == 0 && (is_number(column.type) || is_temporal(column.type));
}

class Table {
 public:
  // Rows are numbered with 32 bits.
  static constexpr int64_t max_rows = INT32_MAX;

  virtual ~Table() = default;
  virtual int64_t rows() const = 0;
  // The columns that may be features or targets by default: all but a keyed table's keys.
  virtual std::vector<std::string> value_names() const = 0;
  // Fails if the column is missing or cannot be read. The result lasts as long as the table.
  virtual const Column& column(const std::string& name) const = 0;

  // "column `px of chunk 3"
  std::string name_of(const std::string& column) const { return "column `" + column + whose; }

  std::string whose;  // " of chunk 3", for errors
};

}  // namespace kiln::data
