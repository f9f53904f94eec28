// The encoded features of a table. Each row is held once: windows and one-hot vectors are put
// together only for the batch that needs them.
#pragma once

#include "base/hash.h"
#include "data/feature_reader.h"
#include "tensor/aten.h"

namespace kiln::data {

using Rows = std::span<const int32_t>;

class Inputs {
 public:
  // `dtype` is float or double.
  Inputs(EncodingPointer encoding, const Table& table, const Groups& groups, at::ScalarType dtype);

  // Whether a row can be an input: it is usable, and its window has filled.
  bool is_ready(int64_t row) const { return states_[row] == RowState::usable; }
  bool has_null(int64_t row) const { return states_[row] == RowState::null_feature; }
  // How many groups have too few rows to fill one window.
  int64_t short_groups() const { return short_groups_; }
  void add_to_hash(Hasher& hasher, int64_t row) const;

  // For rows that are ready: the floats if there are any, and then the indices if there are any.
  // Each is batch x feature, or with a window batch x time x feature.
  Tensors gather(Rows rows) const;
  // As `gather`, with category dropout: each category is replaced by the unseen code with this
  // probability, throughout a row's window. The probability is raised for a column whose categories
  // have few rows each.
  Tensors gather_with_unseen(Rows rows, double probability) const;
  // A copy with one column's encoded values shuffled among the rows, for permutation importance.
  Inputs with_shuffled(const std::string& column, const at::Generator& generator) const;
  // How many rows to evaluate at a time.
  int64_t evaluation_batch() const;

 private:
  template <class Number>
  void encode_numbers(FeatureReader& reader);
  void encode_categories(const Table& table);
  void sort_by_group(const Groups& groups);
  template <class Number>
  void gather_floats(Rows rows, Number* target) const;
  void fetch_ahead(Rows rows) const;
  void gather_indices(Rows rows, int64_t* target) const;
  // The rows of the window that ends at a row.
  Rows window_of(const int32_t& row) const;

  EncodingPointer encoding_;
  InputLayout layout_;
  Tensor numbers_;              // row x component
  std::vector<int32_t> codes_;  // row x category field
  int64_t short_groups_ = 0;
  std::vector<RowState> states_;
  // With a window: the usable rows sorted by group, and each row's position in that order.
  std::vector<int32_t> rows_by_group_, positions_;
};

}  // namespace kiln::data
