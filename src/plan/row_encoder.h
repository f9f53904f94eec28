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

  // The features, and then the groups and the time if there is state. They are interned.
  const std::vector<const char*>& names() const { return names_; }
  // -1 for a name that is not among those.
  int32_t place_of(const char* name) const { return name_places_.position_of(name); }
  bool holds_vectors(size_t place) const { return widths_[place] > 0; }
  // The places of the `by` columns.
  const std::vector<size_t>& by() const { return by_; }
  // Null if it reads no time.
  const char* time_name() const { return time_ ? names_[*time_] : nullptr; }

  // How many numbers a row has before it is scaled, and how many of them a group keeps.
  int64_t remembered() const { return layout_.remembers ? layout_.numbers : 0; }
  // Those numbers, and then for each category a 1 if it was unseen. The means are of training.
  int64_t observed() const { return std::ssize(observed_means_); }
  const std::vector<double>& observed_means() const { return observed_means_; }
  // Its columns are the first of `names`.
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

  // Takes changes and fills nulls from a group's `latest` numbers, and moves those on.
  data::RowState follow(data::RowState state, double* numbers, double* latest) const;
  // Completes the `observed` numbers too, and says whether a category was unseen.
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
  SymbolIndex name_places_;
  std::vector<Feature> features_;
  std::optional<Feature> scaled_groups_;  // for withingroup
  std::vector<size_t> by_;
  std::optional<size_t> time_;
  std::vector<double> observed_means_;
};

}  // namespace kiln::plan
