// How the features of the rows that a plan has scored compare with those of training.
#pragma once

#include <span>

#include "plan/row_encoder.h"

namespace kiln::plan {

// For each of RowEncoder::observed: how many were known, and then the sums of their distances
// from the training mean and of those distances' squares.
inline constexpr int64_t sums_per_number = 3;

// `observed` is as RowEncoder::write leaves it.
void add_to_drift(const RowEncoder& encoder, const double* observed, double* sums);

// One number of a feature, before it is scaled, or a category. What does not apply is NaN.
struct FeatureDrift {
  double shift() const { return (mean - training_mean) / training_deviation; }
  double ratio() const { return deviation / training_deviation; }

  const data::Field* field;
  int64_t item;  // within the field
  int64_t rows;  // in which it was known
  double mean = NAN, deviation = NAN, training_mean = NAN, training_deviation = NAN;
  double unseen = NAN;  // the share of the rows
};

std::vector<FeatureDrift> drift_of(const data::Encoding& encoding, const RowEncoder& encoder,
                                   std::span<const double> sums);

}  // namespace kiln::plan
