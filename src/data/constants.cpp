#include "data/constants.h"

#include "data/feature_reader.h"
#include "encoding/categories.h"

namespace kiln::data {
namespace {

// How far apart rounding error can leave values of this magnitude and type.
double rounding_near(double magnitude, Type type) {
  if (magnitude == 0) return 0;
  // q's own comparison tolerance.
  if (type == Type::float64 || type == Type::datetime) return std::ldexp(magnitude, -43);
  // Four units in the last place. Integers are rounded only as they become doubles.
  const int digits =
      type == Type::real ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  return std::ldexp(4.0, std::ilogb(magnitude) + 1 - digits);
}

// Over the numbers at these rows, ignoring nulls.
double largest_magnitude(std::span<const double> numbers, std::span<const int64_t> rows) {
  double largest = 0;
  for (const int64_t row : rows) largest = std::max(largest, std::abs(numbers[row]));
  return largest;
}

}  // namespace

void ConstantFinder::Range::merge(const Range& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  rounding = std::max(rounding, other.rounding);
  has_null |= other.has_null;
  varies |= other.varies || high - low > rounding;
}

void ConstantFinder::Feature::add_category(std::string name) {
  category_varies |= category && name != *category;
  if (!category) category = std::move(name);
}

ConstantFinder::ConstantFinder(const Encoding& encoding) : encoding_(encoding) { clear(); }

void ConstantFinder::clear() {
  features_.clear();
  for (const Field& field : encoding_.features) {
    features_.push_back({.ranges = std::vector<Range>(field.numbers())});
  }
}

bool ConstantFinder::all_vary() const {
  for (size_t i = 0; i < features_.size(); ++i) {
    const Field& field = encoding_.features[i];
    const std::vector<Range>& ranges = features_[i].ranges;
    const bool varies = field.is_category()   ? features_[i].category_varies
                        : field.is_calendar() ? std::ranges::any_of(ranges, &Range::varies)
                                              : std::ranges::all_of(ranges, &Range::varies);
    if (!varies) return false;
  }
  return true;
}

void ConstantFinder::add(const Table& table, const Groups& groups, const Split& split) {
  // A row with no target teaches nothing, unless it is in the window of a row that has one.
  std::vector<const Column*> targets;
  if (encoding_.roles.window.value_or(1) == 1) {
    for (const Field& target : encoding_.targets) targets.push_back(&target.column_in(table));
  }
  std::vector<int64_t> rows;  // within the block
  for (FeatureReader reader(encoding_, table, groups); !all_vary() && reader.next();) {
    rows.clear();
    for (int64_t i = 0; i < reader.size(); ++i) {
      const int64_t row = reader.first_row() + i;
      const bool is_partial = encoding_.roles.partial;
      const auto is_given = [&](const Column* target) {
        return (is_partial && target->width > 1) || is_known_at(*target, row);
      };
      const auto given = static_cast<size_t>(std::ranges::count_if(targets, is_given));
      if (split.of(row) == Use::training && reader.state(i) == RowState::usable &&
          (given == targets.size() || (is_partial && given > 0))) {
        rows.push_back(i);
      }
    }
    add_block(table, reader, rows);
  }
}

void ConstantFinder::add_block(const Table& table, FeatureReader& reader,
                               std::span<const int64_t> rows) {
  const int64_t first = reader.first_row();
  int64_t place = 0;
  for (size_t i = 0; i < features_.size(); ++i) {
    const Field& field = encoding_.features[i];
    const Column& column = field.column_in(table);
    Feature& feature = features_[i];
    for (size_t j = 0; field.is_category() && !feature.category_varies && j < rows.size(); ++j) {
      if (j > 0 && key_at(column, first + rows[j]) == key_at(column, first + rows[0])) continue;
      feature.add_category(category_at(column, first + rows[j]));
    }
    for (int64_t own = 0; own < field.numbers(); ++own) {
      const std::span<double> numbers = reader.numbers(place++);
      if (feature.ranges[own].varies) continue;
      Range range;
      for (const int64_t row : rows) {
        range.has_null |= std::isnan(numbers[row]);
        range.low = std::min(range.low, numbers[row]);
        range.high = std::max(range.high, numbers[row]);
      }
      // A change carries the rounding of the values that it was taken from.
      if (field.method == Method::change) read_numbers(column, own, field.origin, first, numbers);
      // A logarithm turns a relative error into an absolute one.
      const double magnitude = field.takes_log() ? 1 : largest_magnitude(numbers, rows);
      range.rounding = rounding_near(magnitude, column.type);
      feature.ranges[own].merge(range);
    }
  }
}

void ConstantFinder::pack(Packer& packer) const {
  for (size_t i = 0; i < features_.size(); ++i) {
    packer.put(encoding_.features[i].origin);
    packer.put_all(features_[i].ranges);
    packer.put(features_[i].category_varies);
    packer.put(features_[i].category.has_value());
    packer.put_all(features_[i].category.value_or(""));
  }
}

void ConstantFinder::merge(Unpacker& other) {
  for (size_t i = 0; i < features_.size(); ++i) {
    const Field& field = encoding_.features[i];
    Feature& feature = features_[i];
    const double shift = field.shift_from(other.get<int64_t>());
    for (size_t own = 0; Range range : other.get_all<std::vector<Range>>()) {
      range.low += shift;
      range.high += shift;
      feature.ranges.at(own++).merge(range);
    }
    feature.category_varies |= other.get<bool>();
    const auto has_category = other.get<bool>();
    auto name = other.get_all<std::string>();
    if (has_category) feature.add_category(std::move(name));
  }
}

void ConstantFinder::finish_numbers(Field& field, std::vector<Range> ranges) {
  for (size_t own = 0; own < ranges.size(); ++own) {
    // A null is encoded as the mean.
    if (ranges[own].has_null) ranges[own].merge({.low = field.mean[own], .high = field.mean[own]});
  }
  // The numbers of a time of day or a weekday stand for one value together.
  if (field.is_calendar() && std::ranges::any_of(ranges, &Range::varies)) return;
  for (size_t own = 0; own < ranges.size(); ++own) {
    const Range& range = ranges[own];
    if (range.varies || range.low > range.high) continue;
    field.constants.resize(ranges.size(), NAN);
    // The mean differs from the constant if the feature varies in rows that have no target.
    const bool is_mean = std::abs(field.mean[own] - range.low) <= range.rounding;
    field.constants[own] = is_mean ? field.mean[own] : range.low;
    if (is_mean) field.deviation[own] = 1;
  }
}

void ConstantFinder::finish(std::vector<Field>& features) const {
  for (size_t i = 0; i < features.size(); ++i) {
    const Feature& feature = features_[i];
    finish_numbers(features[i], feature.ranges);
    if (feature.category && !feature.category_varies) {
      features[i].constant_code = category_position(features[i], *feature.category) + 1;
    }
  }
}

}  // namespace kiln::data
