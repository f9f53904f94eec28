// A model's column encoding, for one row at a time.
#pragma once

#include "encoding/features.h"
#include "encoding/layout.h"
#include "plan/row_history.h"
#include "plan/symbol_index.h"

namespace kiln::plan {

// The type of each `by` column.
using KeyTypes = std::vector<data::Type>;

// Fails unless keys of these two types can be compared.
void check_key_type(const std::string& column, data::Type known, data::Type given);

class RowEncoder {
 public:
  // `centres` are empty, or are to be subtracted from a row's floats before they are rounded.
  RowEncoder(data::EncodingPointer encoding, const std::vector<double>& centres, bool has_state,
             Intern intern);

  // The interned names of the feature columns, then of `by` and `time` if the plan has state.
  const std::vector<const char*>& names() const { return names_; }
  // A name's index in `names`, or -1.
  int32_t index_of(const char* name) const { return name_indices_.position_of(name); }
  bool holds_vectors(size_t column) const { return widths_[column] > 0; }
  // The indices in `names` of the `by` columns.
  const std::vector<size_t>& by() const { return by_; }
  // Null if the encoder reads no time column.
  const char* time_name() const { return time_ ? names_[*time_] : nullptr; }

  // How many of a row's numbers a group keeps, for differences and fills.
  int64_t remembered() const { return layout_.remembers ? layout_.numbers : 0; }
  // What drift is measured on: a row's numbers, then a flag for each categorical feature that is 1
  // if the category is unseen. `observed_means` are their means in training.
  int64_t observed() const { return std::ssize(observed_means_); }
  const std::vector<double>& observed_means() const { return observed_means_; }
  // The layout's columns are a prefix of `names`.
  RowHistory::Layout history_layout(int64_t rows) const;

  // These may fail, and change nothing. With `allows_nulls`, a null that would be an error gives
  // RowState::null_feature, or no time.
  data::RowState read(Row row, double* numbers, bool allows_nulls) const;
  GroupKey group_of(Row row) const;
  bool has_null_key(Row row) const;
  // Fills in `known` if it is empty.
  void check_key_types(Row row, KeyTypes& known) const;
  std::optional<Time> time_of(Row row, bool allows_nulls) const;
  void check_comparable(Time earlier, Time now) const;
  [[noreturn]] void refuse_earlier_time(Row row) const;

  // Takes differences and fills nulls from a group's `latest` numbers, and updates `latest`.
  data::RowState fill_and_difference(data::RowState state, double* numbers, double* latest) const;
  // Writes the network's inputs, and appends the unseen flags (see `observed`) to `numbers`.
  // Returns whether any category was unseen.
  template <class Number>
  bool write(Row row, double* numbers, Number* floats, int32_t* indices) const;

 private:
  struct Feature : data::FeatureLayout {
    size_t column;        // among `names_`
    SymbolIndex symbols;  // its categories, if they are text
    // Whether its numbers need only be scaled, as those of the usual feature do.
    bool is_linear = false;
    int64_t numbers = 0;
  };

  bool scale_within_group(const data::Field& field, Row row, double* numbers) const;
  int32_t code_of(const Feature& feature, Row row) const;

  data::EncodingPointer encoding_;
  data::InputLayout layout_;
  std::vector<double> centres_;  // for each float, if the plan has any
  std::vector<const char*> names_;
  std::vector<int64_t> widths_;  // of the columns that those name
  SymbolIndex name_indices_;
  std::vector<Feature> features_;
  std::optional<Feature> scaled_groups_;  // for withingroup
  std::vector<size_t> by_;
  std::optional<size_t> time_;
  std::vector<double> observed_means_;
};

}  // namespace kiln::plan
