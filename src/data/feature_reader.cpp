#include "data/feature_reader.h"

#include "encoding/cells.h"
#include "tensor/memory.h"

namespace kiln::data {

FeatureReader::FeatureReader(const Encoding& encoding, const Table& table, const Groups& groups)
    : encoding_(encoding),
      table_(table),
      groups_(groups),
      layout_(encoding),
      stride_(std::min(block_rows, table.rows())) {
  for (const Field& field : encoding.features) columns_.push_back(&field.column_in(table));
  if (const auto& scaled = encoding.groups; scaled && !scaled->categories.empty()) {
    scaled_groups_.emplace(*scaled, table);
  }
  const int64_t remembered = layout_.remembers ? groups.count() : 0;
  check_fits_in_memory(8.0 * layout_.numbers * (stride_ + remembered), "the features");
  numbers_.resize(layout_.numbers * stride_);
  latest_.assign(layout_.numbers * remembered, NAN);
}

bool FeatureReader::next() {
  first_ += size_;
  size_ = std::min(stride_, table_.rows() - first_);
  if (size_ == 0) return false;
  if (!std::exchange(is_clean_, true)) states_.fill(RowState::usable);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Field& field = encoding_.features[i];
    double* numbers = numbers_.data() + layout_.features[i].first_number * stride_;
    is_clean_ &= read_field(field, *columns_[i], first_, size_, numbers, stride_);
    if (field.method == Method::withingroup) is_clean_ &= scale_within_groups(field, numbers);
  }
  if (!is_clean_ && (layout_.drops_nulls || layout_.refuses_nulls)) refuse_or_drop_nulls();

  for (const FeatureLayout& feature : layout_.features) {
    const bool takes_change = feature.field->takes_change();
    if (!layout_.fills_nulls && !takes_change) continue;
    for (int64_t i = 0; i < feature.field->numbers(); ++i) {
      follow_groups(feature.first_number + i, takes_change);
    }
  }
  return true;
}

// Says whether all the results are known.
bool FeatureReader::scale_within_groups(const Field& field, double* numbers) {
  bool all_known = true;
  for (int64_t i = 0; scaled_groups_ && i < size_; ++i) {
    const int32_t group = scaled_groups_->position_at(first_ + i);
    for (int64_t component = 0; component < field.numbers(); ++component) {
      double& number = numbers[component * stride_ + i];
      number = field.within_group(group, component, number);
      all_known &= !std::isnan(number);
    }
  }
  return all_known;
}

void FeatureReader::refuse_or_drop_nulls() {
  for (int64_t i = 0; i < size_; ++i) {
    int64_t component = 0;
    for (size_t field = 0; field < columns_.size(); ++field) {
      for (int64_t own = 0; own < encoding_.features[field].numbers(); ++own) {
        if (!std::isnan(numbers(component++)[i])) continue;
        states_[i] = RowState::null_feature;
        if (layout_.drops_nulls) continue;
        const Column& column = *columns_[field];
        refuse_null(table_.name_of(column.name),
                    describe_unreadable(encoding_.features[field], column, first_ + i, own),
                    first_ + i);
      }
    }
  }
}

void FeatureReader::follow_groups(int64_t component, bool takes_change) {
  const std::span<double> values = numbers(component);
  for (int64_t i = 0; i < size_; ++i) {
    if (layout_.drops_nulls && states_[i] == RowState::null_feature) continue;
    fill_and_difference(values[i], latest_[groups_.of(first_ + i) * layout_.numbers + component],
                        layout_.fills_nulls, takes_change, states_[i]);
    is_clean_ &= states_[i] == RowState::usable;
  }
}

}  // namespace kiln::data
