// Reading a feature's cells as numbers, shared by whole tables (data/) and single rows (plan/).
#pragma once

#include "encoding/encoding.h"

namespace kiln::data {

enum class RowState : uint8_t {
  usable,
  null_feature,  // has a null that is dropped, or that has no earlier value to fill it
  first,         // has too few earlier rows in its group for a difference or a window
};

// Reads a field for `rows` consecutive rows, into `numbers[component * stride + row]`. Returns
// whether all were known. Unknown numbers are NaN.
bool read_field(const Field& field, const Column& column, int64_t first_row, int64_t rows,
                double* numbers, int64_t stride);

// For errors: why a field's number is NaN, such as "a null" or a value with no logarithm.
const char* flaw_for(const Field& field, const Column& column, int64_t row, int64_t component);

// "column `px has a null at row 3: ..."
[[noreturn]] void refuse_null(const std::string& column, const char* flaw, int64_t row);

// Forward-fills a null if `fills`, and takes the difference from the previous row if
// `takes_change`. `latest` is this number's last known value in the row's group, and is updated.
inline void follow_number(double& number, double& latest, bool fills, bool takes_change,
                          RowState& state) {
  const double value = fills && std::isnan(number) ? latest : number;
  number = takes_change ? value - latest : value;
  if (fills && std::isnan(value)) {
    state = RowState::null_feature;
  } else if (takes_change && std::isnan(latest) && state == RowState::usable) {
    state = RowState::first;
  }
  if (!std::isnan(value)) latest = value;
}

}  // namespace kiln::data
