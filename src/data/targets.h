// A table's targets and weights as a loss takes them.
#pragma once

#include "data/inputs.h"
#include "data/split.h"
#include "encoding/outputs.h"

namespace kiln::data {

// The listed rows of a tensor. An undefined tensor gives an undefined result.
Tensor picked_rows(const Tensor& all, Rows rows);

class Targets {
 public:
  Targets(const Encoding& encoding, const Table& table, const Split& split, at::ScalarType dtype);

  // False for a null, for a class that the training rows did not have, and for a row of weight 0.
  // With the option partial, one known number is enough: the others are NaN, or -1 for a class.
  bool is_known(int64_t row) const { return !unknown_[row]; }
  // Batch x Encoding::target_width, as longs if the encoding has only classes.
  Tensor values(Rows rows) const { return picked_rows(values_, rows); }
  // Divided by the training rows' mean weight. Undefined if there is no column of weights.
  Tensor weights(Rows rows) const { return picked_rows(weights_, rows); }
  void add_to_hash(Hasher& hasher, int64_t row) const;

 private:
  template <class Number>
  void encode(const Encoding& encoding, const Table& table, const Split& split);
  void read_weights(const Table& table, const std::string& name, double mean, at::ScalarType dtype);

  Tensor values_, weights_;
  std::vector<uint8_t> unknown_;
};

// Copies a batch of targets or outputs to doubles on the CPU, and applies `change` (a function of
// encoding/outputs.h) to each row.
Tensor transformed_rows(void (*change)(const Encoding&, double*), const Encoding& encoding,
                        const Tensor& batch);

}  // namespace kiln::data
