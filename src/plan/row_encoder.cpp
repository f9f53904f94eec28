#include "plan/row_encoder.h"

#include "data/categories.h"

namespace kiln::plan {

using data::Method;
using data::RowState;

RowEncoder::RowEncoder(data::EncodingPointer encoding, const std::vector<double>& centres,
                       bool has_state, Intern intern)
    : encoding_(std::move(encoding)),
      fills_(encoding_->roles.nulls == "fill"),
      drops_(encoding_->roles.nulls == "drop"),
      refuses_(encoding_->roles.nulls == "error"),
      remembers_(fills_) {
  const auto column_named = [&](const std::string& name) -> size_t {
    const char* symbol = intern(name.c_str());
    const auto [entry, is_new] = name_places_.emplace(symbol, names_.size());
    if (is_new) names_.push_back(symbol);
    return entry->second;
  };
  const auto feature_for = [&](const data::Field& field) {
    Feature feature{field, column_named(field.column)};
    for (int32_t code = 0; data::is_text(field.type) && code < std::ssize(field.categories);
         ++code) {
      feature.codes[intern(field.categories[code].c_str())] = code + 1;
    }
    return feature;
  };
  auto next_centre = centres.begin();
  for (const data::Field& field : encoding_->features) {
    Feature& feature = features_.emplace_back(feature_for(field));
    for (const double deviation : field.deviation) {
      feature.means.push_back(field.centre(feature.factors.size()));
      feature.factors.push_back(1 / deviation);
    }
    const int64_t floats = field.method == Method::onehot ? field.codes() : field.numbers();
    if (!centres.empty()) {
      feature.centres.assign(next_centre, next_centre + floats);
      next_centre += floats;
    }
    if (field.numbers() == 1 && !field.is_ranked() && field.constants.empty() && centres.empty()) {
      feature.plain = {field.mean[0], feature.means[0], feature.factors[0]};
    }
    places_ += field.numbers();
    remembers_ |= field.takes_change();
  }
  if (const auto& groups = encoding_->groups) scaled_groups_.emplace(feature_for(*groups));
  if (!has_state) return;
  for (const std::string& name : encoding_->roles.by) by_.push_back(column_named(name));
  if (const auto& name = encoding_->roles.time) time_ = column_named(*name);
}

RowState RowEncoder::read(Row row, double* numbers) const {
  RowState state = RowState::usable;
  for (const Feature& feature : features_) {
    const data::Field& field = feature.field;
    const data::Column& column = row.columns[feature.column];
    if (!field.accepts(column)) field.refuse(column, "column `" + field.column);
    bool is_known = true;
    if (field.reads_values() && field.width == 0) {
      *numbers = data::with_items(column, [&](const auto* items) {
        return data::number_from(items[row.index], field.origin);
      });
      is_known = !std::isnan(*numbers);
    } else if (field.reads_values()) {
      // A vector's items lie as those of so many rows would.
      is_known = data::read_numbers({.type = column.type, .items = column.items}, 0, field.origin,
                                    row.index * field.width, {numbers, feature.factors.size()});
    } else if (!field.is_category()) {
      is_known = data::read_field(field, column, row.index, 1, numbers, 1);
    }
    if (field.method == Method::withingroup) is_known = scale_within_group(field, row, numbers);
    if (!is_known && refuses_) {
      const int64_t place =
          std::find_if(numbers, numbers + field.numbers(), [](double x) { return std::isnan(x); }) -
          numbers;
      data::refuse_null("column `" + field.column, data::flaw_for(field, column, row.index, place),
                        row.position);
    }
    if (!is_known && drops_) state = RowState::null_feature;
    numbers += field.mean.size();
  }
  return state;
}

// Says whether all the results are known.
bool RowEncoder::scale_within_group(const data::Field& field, Row row, double* numbers) const {
  if (!scaled_groups_) return false;
  const data::Field& groups = scaled_groups_->field;
  const data::Column& column = row.columns[scaled_groups_->column];
  if (!groups.accepts(column)) groups.refuse(column, "column `" + groups.column);
  const int32_t group = code_of(*scaled_groups_, row) - 1;
  bool all_known = true;
  for (size_t own = 0; own < field.mean.size(); ++own) {
    numbers[own] = field.within_group(group, own, numbers[own]);
    all_known &= !std::isnan(numbers[own]);
  }
  return all_known;
}

GroupKey RowEncoder::group_of(Row row) const {
  GroupKey key;
  for (const size_t column : by_) {
    if (row.columns[column].width > 0)
      fail("by needs atoms, and column `", names_[column], " holds vectors");
    add_to_key(key, row.columns[column], row.index);
  }
  return key;
}

std::optional<int64_t> RowEncoder::check_time(Row row, const Group* group) const {
  if (!time_) return std::nullopt;
  const data::Column& column = row.columns[*time_];
  const char* name = names_[*time_];
  if (!data::has_order(column))
    fail("time needs temporal or numeric atoms, and column `", name, " has none");
  const auto time = data::ticks_at(column, row.index);
  if (!time) {
    fail("column `", name, " gives the order of the rows, and has ",
         data::flaw_at(column, row.index, 0), " at row ", row.position);
  }
  if (!group || !group->time_type) return time;
  const data::Type earlier = *group->time_type;
  if (!data::are_comparable_times(earlier, column.type))
    fail("column `", name, " holds a ", data::type_name(column.type),
         ", and earlier rows of its group a ", data::type_name(earlier));
  if (*time < group->time)
    fail("column `", name, " is out of order at row ", row.position,
         ": its group has had a later time");
  return time;
}

RowState RowEncoder::follow(Row row, std::optional<int64_t> time, RowState state, double* numbers,
                            Group& group) const {
  if (time && time_) {
    group.time = *time;
    group.time_type = row.columns[*time_].type;
  }
  if (!remembers_ || state == RowState::null_feature) return state;
  double* latest = group.latest.data();
  for (const Feature& feature : features_) {
    const bool takes_change = feature.field.takes_change();
    for (size_t own = 0; own < feature.factors.size(); ++own) {
      data::follow_number(*numbers++, *latest++, fills_, takes_change, state);
    }
  }
  return state;
}

int32_t RowEncoder::code_of(const Feature& feature, Row row) const {
  if (const auto code = feature.field.constant_code) return *code;
  const data::Column& column = row.columns[feature.column];
  if (column.type != data::Type::symbol) {
    return data::category_position(feature.field, data::category_at(column, row.index)) + 1;
  }
  const auto found = feature.codes.find(static_cast<const char* const*>(column.items)[row.index]);
  return found == feature.codes.end() ? 0 : found->second;
}

void RowEncoder::write(Row row, const double* numbers, float* floats, int32_t* indices) const {
  int64_t offset = 0;
  for (const Feature& feature : features_) {
    if (const auto& plain = feature.plain) {
      const double number = *numbers++;
      *floats++ = static_cast<float>(
          ((std::isnan(number) ? plain->for_null : number) - plain->mean) * plain->factor);
      continue;
    }
    const data::Field& field = feature.field;
    if (field.method == Method::index) {
      *indices++ = static_cast<int32_t>(offset + code_of(feature, row));
      offset += field.codes();
    } else if (field.method == Method::onehot) {
      std::fill_n(floats, field.codes(), 0);
      floats[code_of(feature, row)] = 1;
      for (size_t i = 0; i < feature.centres.size(); ++i)
        floats[i] -= static_cast<float>(feature.centres[i]);
      floats += field.codes();
    }
    const size_t count = feature.factors.size();
    const double *means = feature.means.data(), *factors = feature.factors.data();
    if (count > 1 && !field.is_ranked() && field.constants.empty() && feature.centres.empty()) {
      const double* for_nulls = field.mean.data();
#pragma omp simd
      for (size_t own = 0; own < count; ++own) {
        const double for_null = for_nulls[own];
        const double number = std::isnan(numbers[own]) ? for_null : numbers[own];
        floats[own] = static_cast<float>((number - means[own]) * factors[own]);
      }
    } else {
      for (size_t own = 0; own < count; ++own) {
        const double number = field.is_constant(own)     ? field.constants[own]
                              : std::isnan(numbers[own]) ? field.mean[own]
                                                         : numbers[own];
        const double scaled =
            field.is_ranked() ? field.encoded(own, number) : (number - means[own]) * factors[own];
        floats[own] =
            static_cast<float>(feature.centres.empty() ? scaled : scaled - feature.centres[own]);
      }
    }
    numbers += count;
    floats += count;
  }
}

}  // namespace kiln::plan
