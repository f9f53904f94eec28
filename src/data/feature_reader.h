// Reads a table in blocks of rows that fit in the cache, and gives its features' numbers before
// scaling: with differences taken, and nulls treated as the option `nulls` says. A "component" is
// the index of a number among those of all the features in a row.
#pragma once

#include <cmath>
#include <span>

#include "data/category_reader.h"
#include "data/groups.h"
#include "encoding/features.h"
#include "encoding/layout.h"

namespace kiln::data {

class FeatureReader {
 public:
  FeatureReader(const Encoding& encoding, const Table& table, const Groups& groups);

  // Moves to the next block of rows, if there is one.
  bool next();

  int64_t first_row() const { return first_; }
  int64_t size() const { return size_; }
  int64_t components() const { return layout_.numbers; }
  int64_t stride() const { return stride_; }  // from one component's numbers to the next's
  // One component's numbers for the rows of the block. The caller may overwrite them.
  std::span<double> numbers(int64_t component) {
    return {numbers_.data() + component * stride_, static_cast<size_t>(size_)};
  }
  // Whether every row is usable and no number is NaN. The caller replaces a NaN with the mean.
  bool is_clean() const { return is_clean_; }
  RowState state(int64_t index) const { return states_[index]; }

 private:
  // Not a power of two, or every component's numbers would map to the same few cache sets.
  static constexpr int64_t block_rows = 136;

  bool scale_within_groups(const Field& field, double* numbers);
  void refuse_or_drop_nulls();
  void follow_groups(int64_t component, bool takes_change);

  const Encoding& encoding_;
  const Table& table_;
  const Groups& groups_;
  const InputLayout layout_;
  const int64_t stride_;  // at most the table's rows, as a short table may be very wide
  std::vector<const Column*> columns_;
  std::optional<CategoryReader> scaled_groups_;  // for withingroup, once it has been learnt
  int64_t first_ = 0, size_ = 0;
  bool is_clean_ = true;
  std::vector<double> numbers_;
  std::array<RowState, block_rows> states_{};
  std::vector<double> latest_;  // the last known values, by group and component
};

}  // namespace kiln::data
