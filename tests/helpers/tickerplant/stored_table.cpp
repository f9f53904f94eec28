// Stands in for a historical database: one table, served in chunks or by date.
#include <algorithm>
#include <memory>
#include <numeric>
#include <set>

#include "calls.h"

namespace tick {
namespace {

Object chunk_of(const Object& table, int64_t start, int64_t count) {
  if (start < 0 || count < 0) throw Error("domain");
  std::vector<int64_t> rows(std::clamp<int64_t>(row_count(table) - start, 0, count));
  std::iota(rows.begin(), rows.end(), start);
  return rows_of(table, rows);
}

// The table must outlive the result.
std::span<const int32_t> dates_of(const Object& table) {
  const Object dates = column_of(table, "date");
  if (dates->t != type::date) throw Error("type");
  return {kdb::items<int32_t>(dates.get()), static_cast<size_t>(dates->n)};
}

Object day_of(const Object& table, int64_t date) {
  const auto dates = dates_of(table);
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < std::ssize(dates); ++row) {
    if (dates[row] == date) rows.push_back(row);
  }
  return rows_of(table, rows);
}

Object days_of(const Object& table) {
  const auto dates = dates_of(table);
  const std::set<int32_t> days(dates.begin(), dates.end());
  Object result(kdb::ktn(type::date, std::ssize(days)));
  std::ranges::copy(days, kdb::items<int32_t>(result.get()));
  return result;
}

}  // namespace

void define_stored_table(Calls& calls, const Object& table) {
  const auto stored = std::make_shared<Object>(table);
  calls.define("store", 1, [=](Client&, const Objects& x) {
    if (x[0]->t != type::table) throw Error("type");
    *stored = x[0];
    return Object();
  });
  calls.define("rows", 0,
               [=](Client&, const Objects&) { return Object(kdb::kj(row_count(*stored))); });
  calls.define("chunk", 2, [=](Client&, const Objects& x) {
    return chunk_of(*stored, integer_of(x[0]), integer_of(x[1]));
  });
  calls.define("days", 0, [=](Client&, const Objects&) { return days_of(*stored); });
  calls.define("day", 1,
               [=](Client&, const Objects& x) { return day_of(*stored, integer_of(x[0])); });
}

}  // namespace tick
