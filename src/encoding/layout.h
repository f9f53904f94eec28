// Where each feature lies in a network's inputs, and how its numbers are scaled. The encoders of
// whole tables and of single rows both follow this, and so cannot disagree.
//
// A feature is read as numbers or as a category. The floating-point input has the scaled numbers
// and the one-hot codes, feature after feature. The input of indices has the other categories.
#pragma once

#include "encoding/encoding.h"

namespace kiln::data {

// Each member is the position of the feature's first item. It holds only if the feature has any.
struct FeatureLayout {
  const Field* field;
  int64_t first_number;  // among a row's numbers
  int64_t category;      // among a row's categories
  int64_t first_float;   // in the floating-point input
  int64_t index;         // in the input of indices
  int64_t first_code;    // among the rows of the one embedding that serves all the indices
};

struct InputLayout {
  // The encoding must outlast this. While it is being learnt, the layout has no scales.
  explicit InputLayout(const Encoding& encoding);

  std::vector<FeatureLayout> features;
  int64_t numbers = 0, categories = 0, floats = 0, indices = 0;

  // For each number. A null becomes `for_nulls`, and a constant feature its training value. A
  // ranked one then goes through Field::encoded. Last, each becomes (number - centre) * factor.
  std::vector<double> for_nulls, centres, factors;

  // What happens to a row with a null, unless the mean takes its place.
  bool fills_nulls, drops_nulls, refuses_nulls;
  // Whether each group keeps its last numbers, to fill nulls or to take changes.
  bool remembers;
};

}  // namespace kiln::data
