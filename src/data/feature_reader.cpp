#include "data/feature_reader.h"

#include <numbers>

#include "data/cells.h"
#include "tensor/memory.h"

namespace kiln::data {

bool read_field(const Field& field, const Column& column, int64_t first_row, int64_t rows,
                double* numbers, int64_t stride) {
  bool all_known = true;
  if (field.method == Method::timeofday) {
    for (int64_t i = 0; i < rows; ++i) {
      const double angle = 2 * std::numbers::pi * time_of_day(column, first_row + i);
      all_known &= !std::isnan(angle);
      numbers[i] = std::sin(angle);
      numbers[stride + i] = std::cos(angle);
    }
  } else if (field.method == Method::dayofweek) {
    for (int64_t i = 0; i < rows; ++i) {
      const double day = day_of_week(column, first_row + i);
      all_known &= !std::isnan(day);
      for (int place = 0; place < 7; ++place) {
        numbers[place * stride + i] = std::isnan(day) ? day : day == place;
      }
    }
  } else {
    for (int64_t place = 0; place < field.numbers(); ++place) {
      const std::span own(numbers + place * stride, rows);
      const bool is_known = read_numbers(column, place, field.origin, first_row, own);
      all_known &= is_known || field.method == Method::isnull;
      if (field.reads_values()) continue;
      for (double& number : own) {
        number = !field.takes_log() ? std::isnan(number) : number > 0 ? std::log(number) : NAN;
        all_known &= !std::isnan(number);
      }
    }
  }
  return all_known;
}

const char* flaw_for(const Field& field, const Column& column, int64_t row, int64_t place) {
  double number = NAN;
  if (!field.is_calendar()) read_numbers(column, place, 0, row, {&number, 1});
  if (std::isnan(number)) return flaw_at(column, row, field.is_calendar() ? 0 : place);
  return field.takes_log() ? "a value of 0 or less, with no logarithm,"
                           : "a value in a group that had none in training,";
}

void refuse_null(const std::string& column, const char* flaw, int64_t row) {
  fail(column, " has ", flaw, " at row ", row,
       ": to allow that, fit with the option nulls set to `drop, `mean or `fill");
}

FeatureReader::FeatureReader(const Encoding& encoding, const Table& table, const Groups& groups)
    : encoding_(encoding),
      table_(table),
      groups_(groups),
      fills_(encoding.roles.nulls == "fill"),
      drops_(encoding.roles.nulls == "drop") {
  bool remembers = fills_;
  for (const Field& field : encoding.features) {
    columns_.push_back(&field.column_in(table));
    places_ += field.numbers();
    remembers |= field.takes_change();
  }
  if (const auto& scaled = encoding.groups; scaled && !scaled->categories.empty()) {
    scaled_groups_.emplace(*scaled, table);
  }
  const int64_t remembered = remembers ? groups.count() : 0;
  tensor::check_fits_in_memory(8.0 * places_ * (block_rows + remembered), "the features");
  numbers_.resize(places_ * block_rows);
  latest_.assign(places_ * remembered, NAN);
}

bool FeatureReader::next() {
  first_ += size_;
  size_ = std::min(block_rows, table_.rows() - first_);
  if (size_ == 0) return false;
  if (!std::exchange(is_clean_, true)) states_.fill(RowState::usable);
  double* numbers = numbers_.data();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Field& field = encoding_.features[i];
    is_clean_ &= read_field(field, *columns_[i], first_, size_, numbers, block_rows);
    if (field.method == Method::withingroup) is_clean_ &= scale_within_groups(field, numbers);
    numbers += field.numbers() * block_rows;
  }
  if (!is_clean_ && !fills_ && encoding_.roles.nulls != "mean") refuse_or_drop_nulls();

  int64_t place = 0;
  for (const Field& field : encoding_.features) {
    const bool takes_change = field.takes_change();
    for (const int64_t end = place + field.numbers(); place < end; ++place) {
      if (fills_ || takes_change) follow_groups(place, takes_change);
    }
  }
  return true;
}

// Says whether all the results are known.
bool FeatureReader::scale_within_groups(const Field& field, double* numbers) {
  bool all_known = true;
  for (int64_t i = 0; scaled_groups_ && i < size_; ++i) {
    const int32_t group = scaled_groups_->position_at(first_ + i);
    for (int64_t place = 0; place < field.numbers(); ++place) {
      double& number = numbers[place * block_rows + i];
      number = field.within_group(group, place, number);
      all_known &= !std::isnan(number);
    }
  }
  return all_known;
}

void FeatureReader::refuse_or_drop_nulls() {
  for (int64_t i = 0; i < size_; ++i) {
    int64_t place = 0;
    for (size_t field = 0; field < columns_.size(); ++field) {
      for (int64_t own = 0; own < encoding_.features[field].numbers(); ++own) {
        if (!std::isnan(numbers(place++)[i])) continue;
        states_[i] = RowState::null_feature;
        if (drops_) continue;
        const Column& column = *columns_[field];
        refuse_null(table_.name_of(column.name),
                    flaw_for(encoding_.features[field], column, first_ + i, own), first_ + i);
      }
    }
  }
}

void FeatureReader::follow_groups(int64_t place, bool takes_change) {
  const std::span<double> values = numbers(place);
  for (int64_t i = 0; i < size_; ++i) {
    if (drops_ && states_[i] == RowState::null_feature) continue;
    follow_number(values[i], latest_[groups_.of(first_ + i) * places_ + place], fills_,
                  takes_change, states_[i]);
    is_clean_ &= states_[i] == RowState::usable;
  }
}

}  // namespace kiln::data
