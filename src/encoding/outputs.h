// From a network's outputs for one row to its prediction.
#pragma once

#include "encoding/encoding.h"

namespace kiln::data {

// Puts encoded targets in their own units, less their origins. An unknown class becomes NaN.
void unscale_row(const Encoding& encoding, double* values);
// The same for outputs, where logits and class scores become probabilities, and quantiles are
// sorted so that they never cross.
void activate_row(const Encoding& encoding, double* values);
// From those, Encoding::prediction_width numbers: for classes, the likeliest one's position, or
// NaN.
void decide_row(const Encoding& encoding, const double* values, double* prediction);

}  // namespace kiln::data
