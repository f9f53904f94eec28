#include "encoding/features.h"

#include <numbers>

#include "encoding/cells.h"

namespace kiln::data {

bool read_field(const Field& field, const Column& column, int64_t first_row, int64_t rows,
                double* numbers, int64_t stride) {
  bool all_known = true;
  if (field.method == Method::timeofday) {
    for (int64_t i = 0; i < rows; ++i) {
      const double angle = 2 * std::numbers::pi * time_of_day(column, first_row + i);
      all_known &= !std::isnan(angle);
      numbers[i] = std::sin(angle);
      numbers[stride + i] = std::cos(angle);
    }
  } else if (field.method == Method::dayofweek) {
    for (int64_t i = 0; i < rows; ++i) {
      const double day = day_of_week(column, first_row + i);
      all_known &= !std::isnan(day);
      for (int component = 0; component < 7; ++component) {
        numbers[component * stride + i] = std::isnan(day) ? day : day == component;
      }
    }
  } else {
    for (int64_t component = 0; component < field.numbers(); ++component) {
      const std::span own(numbers + component * stride, rows);
      const bool is_known = read_numbers(column, component, field.origin, first_row, own);
      all_known &= is_known || field.method == Method::isnull;
      if (field.reads_values()) continue;
      for (double& number : own) {
        number = !field.takes_log() ? std::isnan(number) : number > 0 ? std::log(number) : NAN;
        all_known &= !std::isnan(number);
      }
    }
  }
  return all_known;
}

const char* flaw_for(const Field& field, const Column& column, int64_t row, int64_t component) {
  double number = NAN;
  if (!field.is_calendar()) read_numbers(column, component, 0, row, {&number, 1});
  if (std::isnan(number)) return flaw_at(column, row, field.is_calendar() ? 0 : component);
  return field.takes_log() ? "a value of 0 or less, with no logarithm,"
                           : "a value in a group that had none in training,";
}

void refuse_null(const std::string& column, const char* flaw, int64_t row) {
  fail(column, " has ", flaw, " at row ", row,
       ": to allow that, fit with the option nulls set to `drop, `mean or `fill");
}

}  // namespace kiln::data
