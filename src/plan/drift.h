// How the features of the rows that a plan has scored compare with those of training.
#pragma once

#include <span>

#include "plan/row_encoder.h"

namespace kiln::plan {

// For each observed number (RowEncoder::observed), drift keeps three sums: the count of known
// values, their differences from the training mean, and the squares of those differences.
inline constexpr int64_t sums_per_number = 3;

// `observed` is as RowEncoder::write leaves it.
void add_to_drift(const RowEncoder& encoder, const double* observed, double* sums);

// The drift of one unscaled number of a feature, or of a category. Unused fields are NaN.
struct FeatureDrift {
  double shift() const { return (mean - training_mean) / training_deviation; }
  double ratio() const { return deviation / training_deviation; }

  const data::Field* field;
  int64_t item;  // within the field
  int64_t rows;  // the rows in which it was not null
  double mean = NAN, deviation = NAN, training_mean = NAN, training_deviation = NAN;
  double unseen = NAN;  // the fraction of rows with a category unseen in training
};

std::vector<FeatureDrift> drift_of(const data::Encoding& encoding, const RowEncoder& encoder,
                                   std::span<const double> sums);

}  // namespace kiln::plan
