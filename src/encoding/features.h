// The steps from a feature's cells to its numbers, which tables and single rows share.
#pragma once

#include "encoding/encoding.h"

namespace kiln::data {

enum class RowState : uint8_t {
  usable,
  null_feature,  // dropped, or with nothing before it to fill from
  first,         // with nothing before it to take a change from
};

// A field's numbers for `rows` consecutive rows, one place after another at intervals of `stride`.
// Says whether all were known; the others are NaN.
bool read_field(const Field& field, const Column& column, int64_t first_row, int64_t rows,
                double* numbers, int64_t stride);

// Why a field has no number for a place in a row: "a null", or what the method cannot take.
const char* flaw_for(const Field& field, const Column& column, int64_t row, int64_t place);

// "column `px has a null at row 3: ..."
[[noreturn]] void refuse_null(const std::string& column, const char* flaw, int64_t row);

// Fills a null, or takes a change, from the `latest` number at this place in the row's group.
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
