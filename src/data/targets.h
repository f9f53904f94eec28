// A table's targets and weights as a loss takes them, and a network's outputs as predictions.
#pragma once

#include "data/inputs.h"

namespace kiln::data {

// Fails unless it holds numeric atoms.
const Column& weight_column(const Table& table, const std::string& name);

class Targets {
 public:
  Targets(const Encoding& encoding, const Table& table, at::ScalarType dtype);

  // False for a null, and for a class that the training rows did not have.
  bool is_known(int64_t row) const { return !unknown_[row]; }
  // Batch x target for class scores, as longs. Otherwise batch x output.
  Tensor values(Rows rows) const { return picked_rows(values_, rows); }
  // Relative to the training rows' mean. Undefined if there is no column of weights.
  Tensor weights(Rows rows) const {
    return weights_.defined() ? picked_rows(weights_, rows) : weights_;
  }

 private:
  static Tensor picked_rows(const Tensor& all, Rows rows);
  template <class Number>
  void encode(const Encoding& encoding, const Table& table);
  void read_weights(const Table& table, const std::string& name, double mean, at::ScalarType dtype);

  Tensor values_, weights_;
  std::vector<uint8_t> unknown_;
};

// Encoded targets or, after `activated`, outputs, in the targets' own units, less their origins.
Tensor unscaled(const Encoding& encoding, const Tensor& encoded);

// Outputs, batch x output, as doubles on the CPU: logits and class scores become probabilities.
Tensor activated(const Encoding& encoding, const Tensor& outputs);

// The same, but with the position of the likeliest class, or NaN, for a target that has classes.
Tensor decided(const Encoding& encoding, const Tensor& outputs);

}  // namespace kiln::data
