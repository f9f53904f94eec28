// Predictions as q values of the targets' own types.
#pragma once

#include <span>

#include "encoding/encoding.h"
#include "k/build.h"

namespace kiln::api {

// `values` is row x value, as data::decide_row gives. A list for one target, and a table for
// several.
k::Value predictions_to_q(const data::Encoding& encoding, std::span<const double> values,
                          int64_t rows);

// The same for any fields. With `has_gaps`, classes of a type that has no null become shorts.
k::Value columns_to_q(const std::vector<data::Field>& fields, bool has_gaps,
                      std::span<const double> values, int64_t rows);

// The same, but always a table, even for one field.
k::Value table_to_q(const std::vector<data::Field>& fields, std::span<const double> values,
                    int64_t rows);

// `values` is as data::activate_row gives. A table with a column for each class of each target, or
// a list for a single binary target.
k::Value probabilities_to_q(const data::Encoding& encoding, std::span<const double> values,
                            int64_t rows);

}  // namespace kiln::api
