// From a network's outputs for one row to its prediction.
#pragma once

#include "encoding/encoding.h"

namespace kiln::data {

// Undoes the scaling of encoded targets, but does not add their origins. An unknown class is NaN.
void unscale_row(const Encoding& encoding, double* values);
// Does the same for a network's outputs. Logits and class scores become probabilities, and
// quantiles are sorted so that they never cross.
void activate_row(const Encoding& encoding, double* values);
// Turns the result of `activate_row` into Encoding::prediction_width numbers. A class is given as
// the index of the likeliest, or NaN.
void decide_row(const Encoding& encoding, const double* values, double* prediction);

}  // namespace kiln::data
