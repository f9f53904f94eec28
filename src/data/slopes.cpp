#include "data/slopes.h"

#include <numbers>

#include "data/category_reader.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

double rank_slope(const Field& field, size_t component, double number) {
  const auto own = std::span(field.percentiles)
                       .subspan(component * Field::percentile_count, Field::percentile_count);
  const auto next = std::ranges::upper_bound(own, number);
  if (next == own.begin() || next == own.end()) return 0;
  return 1 / (*next - next[-1]) / (Field::percentile_count - 1);
}

// `number` is the column's, less the origin.
double slope_at(const Field& field, size_t component, double number) {
  const double factor = 1 / field.deviation[component];
  if (field.takes_log()) return number > 0 ? factor / number : NAN;
  if (field.method == Method::quantile) return rank_slope(field, component, number);
  if (field.method != Method::robust) return field.reads_values() ? factor : 0;
  return factor *
         std::pow(1 - std::pow(field.encoded(component, number) / Field::robust_limit, 2), 1.5);
}

double time_of_day_slope(const Column& column, int64_t row, int64_t component) {
  constexpr double turn = 2 * std::numbers::pi;
  // A datetime counts in days, though its ticks are milliseconds.
  const double units = column.type == Type::datetime
                           ? 1
                           : static_cast<double>(tick_length(Type::date)) /
                                 static_cast<double>(tick_length(column.type));
  const double angle = turn * time_of_day(column, row);
  return (component == 0 ? std::cos(angle) : -std::sin(angle)) * turn / units;
}

}  // namespace

Tensor encoding_slopes(const Encoding& encoding, const Field& field, const Table& table) {
  const Column& column = field.column_in(table);
  tensor::check_dense_fits({table.rows(), field.numbers()}, at::kDouble);
  Tensor slopes = at::empty({table.rows(), field.numbers()}, at::kDouble);
  double* slope = slopes.mutable_data_ptr<double>();
  std::optional<CategoryReader> groups;
  if (field.method == Method::withingroup && encoding.groups)
    groups.emplace(*encoding.groups, table);
  for (int64_t row = 0; row < table.rows(); ++row) {
    for (int64_t component = 0; component < field.numbers(); ++component, ++slope) {
      double number = 0;
      if (!read_numbers(column, field.is_calendar() ? 0 : component, field.origin, row,
                        {&number, 1})) {
        *slope = NAN;
      } else if (field.is_constant(component)) {
        *slope = 0;
      } else if (groups) {
        const int32_t group = groups->position_at(row);
        *slope =
            group < 0 ? NAN : field.group_scales[2 * (group * field.numbers() + component) + 1];
      } else {
        *slope = field.method == Method::timeofday ? time_of_day_slope(column, row, component)
                                                   : slope_at(field, component, number);
      }
    }
  }
  return slopes;
}

}  // namespace kiln::data
