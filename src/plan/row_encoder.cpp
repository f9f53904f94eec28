#include "plan/row_encoder.h"

#include <unordered_map>

#include "encoding/categories.h"

namespace kiln::plan {

using data::Method;
using data::RowState;

void check_key_type(const std::string& column, data::Type known, data::Type given) {
  if (given == known || (data::is_number(given) && data::is_number(known))) return;
  fail("the groups of column `", column, " have the type ", data::type_name(known), ", got ",
       data::type_name(given),
       known == data::Type::symbol && given == data::Type::character ? ": cast it with `$" : "");
}

RowEncoder::RowEncoder(data::EncodingPointer encoding, const std::vector<double>& centres,
                       bool has_state, Intern intern)
    : encoding_(std::move(encoding)), layout_(*encoding_), centres_(centres) {
  std::unordered_map<const char*, size_t> known;
  const auto column_named = [&](const std::string& name) -> size_t {
    const char* symbol = intern(name.c_str());
    const auto [entry, is_new] = known.emplace(symbol, names_.size());
    if (is_new) names_.push_back(symbol);
    return entry->second;
  };
  const auto feature_for = [&](const data::FeatureLayout& placed) {
    const data::Field& field = *placed.field;
    std::vector<const char*> symbols;
    for (size_t i = 0; data::is_text(field.type) && i < field.categories.size(); ++i) {
      symbols.push_back(intern(field.categories[i].c_str()));
    }
    const bool is_linear =
        !field.is_category() && !field.is_ranked() && field.constants.empty() && centres.empty();
    return Feature{placed, column_named(field.column), SymbolIndex(symbols), is_linear,
                   field.numbers()};
  };
  for (const data::FeatureLayout& placed : layout_.features) {
    features_.push_back(feature_for(placed));
    const data::Field& field = *placed.field;
    for (size_t i = 0; i < field.mean.size(); ++i) {
      observed_means_.push_back(field.moments.empty() ? field.mean[i] : field.moments[2 * i]);
    }
  }
  if (const auto& groups = encoding_->groups) scaled_groups_.emplace(feature_for({&*groups}));
  observed_means_.resize(layout_.numbers + layout_.categories);
  if (has_state) {
    for (const std::string& name : encoding_->roles.by) by_.push_back(column_named(name));
    if (const auto& name = encoding_->roles.time) time_ = column_named(*name);
  }
  name_places_ = SymbolIndex(names_);
  widths_.resize(names_.size());
  for (const Feature& feature : features_) widths_[feature.column] = feature.field->width;
}

RowHistory::Layout RowEncoder::history_layout(int64_t rows) const {
  RowHistory::Layout layout{.rows = rows};
  const auto add = [&](const Feature& feature) {
    const data::Field& field = *feature.field;
    if (feature.column == layout.columns.size()) {
      layout.columns.push_back({.name = field.column, .type = field.type, .width = field.width});
    }
  };
  std::ranges::for_each(features_, add);
  if (scaled_groups_) add(*scaled_groups_);
  if (layout_.remembers && !layout_.refuses_nulls && !layout_.drops_nulls) {
    layout.summaries = std::ranges::any_of(encoding_->features, &data::Field::takes_log) ? 2 : 1;
  }
  return layout;
}

RowState RowEncoder::read(Row row, double* numbers, bool allows_nulls) const {
  RowState state = RowState::usable;
  for (const Feature& feature : features_) {
    const data::Field& field = *feature.field;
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
                                    row.index * field.width, {numbers, field.mean.size()});
    } else if (!field.is_category()) {
      is_known = data::read_field(field, column, row.index, 1, numbers, 1);
    }
    if (field.method == Method::withingroup) is_known = scale_within_group(field, row, numbers);
    if (!is_known && layout_.refuses_nulls && !allows_nulls) {
      const int64_t place =
          std::find_if(numbers, numbers + field.numbers(), [](double x) { return std::isnan(x); }) -
          numbers;
      data::refuse_null("column `" + field.column, data::flaw_for(field, column, row.index, place),
                        row.position);
    }
    if (!is_known && (layout_.drops_nulls || layout_.refuses_nulls)) state = RowState::null_feature;
    numbers += feature.numbers;
  }
  return state;
}

// Says whether all the results are known.
bool RowEncoder::scale_within_group(const data::Field& field, Row row, double* numbers) const {
  if (!scaled_groups_) return false;
  const data::Field& groups = *scaled_groups_->field;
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

void RowEncoder::check_key_types(Row row, KeyTypes& known) const {
  for (size_t place = 0; place < by_.size(); ++place) {
    const data::Type type = row.columns[by_[place]].type;
    if (place == known.size()) known.push_back(type);
    if (type != known[place]) check_key_type(encoding_->roles.by[place], known[place], type);
  }
}

bool RowEncoder::has_null_key(Row row) const {
  return std::ranges::any_of(by_, [&](size_t place) {
    const data::Column& column = row.columns[place];
    if (column.type == data::Type::symbol) {
      return *static_cast<const char* const*>(column.items)[row.index] == 0;
    }
    if (column.type != data::Type::guid) return !data::is_known_at(column, row.index);
    return data::key_at(column, 2 * row.index) == 0 && data::key_at(column, 2 * row.index + 1) == 0;
  });
}

std::optional<Time> RowEncoder::time_of(Row row, bool allows_nulls) const {
  if (!time_) return std::nullopt;
  const data::Column& column = row.columns[*time_];
  const char* name = names_[*time_];
  if (!data::has_order(column))
    fail("time needs temporal or numeric atoms, and column `", name, " has none");
  if (const auto ticks = data::ticks_at(column, row.index)) return Time{*ticks, column.type};
  if (allows_nulls) return std::nullopt;
  fail("column `", name, " gives the order of the rows, and has ",
       data::flaw_at(column, row.index, 0), " at row ", row.position);
}

void RowEncoder::check_comparable(Time earlier, Time now) const {
  if (data::are_comparable_times(earlier.type, now.type)) return;
  fail("column `", time_name(), " holds a ", data::type_name(now.type),
       ", and earlier rows of its group a ", data::type_name(earlier.type));
}

void RowEncoder::refuse_earlier_time(Row row) const {
  fail("column `", time_name(), " is out of order at row ", row.position,
       ": its group has had a later time");
}

RowState RowEncoder::follow(RowState state, double* numbers, double* latest) const {
  if (!layout_.remembers || state == RowState::null_feature) return state;
  for (const Feature& feature : features_) {
    const bool takes_change = feature.field->takes_change();
    for (int64_t own = 0; own < feature.numbers; ++own) {
      data::follow_number(*numbers++, *latest++, layout_.fills_nulls, takes_change, state);
    }
  }
  return state;
}

int32_t RowEncoder::code_of(const Feature& feature, Row row) const {
  if (const auto code = feature.field->constant_code) return *code;
  const data::Column& column = row.columns[feature.column];
  if (column.type != data::Type::symbol) {
    return data::category_position(*feature.field, data::category_at(column, row.index)) + 1;
  }
  return feature.symbols.position_of(static_cast<const char* const*>(column.items)[row.index]) + 1;
}

template <class Number>
bool RowEncoder::write(Row row, double* numbers, Number* floats, int32_t* indices) const {
  const double* for_nulls = layout_.for_nulls.data();
  const double *centres = layout_.centres.data(), *factors = layout_.factors.data();
  const auto known = [&](int64_t at) {
    const double for_null = for_nulls[at];
    return std::isnan(numbers[at]) ? for_null : numbers[at];
  };
  const auto scaled = [&](int64_t at, double number) {
    return (number - centres[at]) * factors[at];
  };
  bool is_any_unseen = false;
  for (const Feature& feature : features_) {
    const int64_t first = feature.first_number, count = feature.numbers;
    Number* own = floats + feature.first_float;
    if (feature.is_linear && count == 1) {
      *own = static_cast<Number>(scaled(first, known(first)));
      continue;
    }
    if (feature.is_linear) {
#pragma omp simd
      for (int64_t i = 0; i < count; ++i)
        own[i] = static_cast<Number>(scaled(first + i, known(first + i)));
      continue;
    }
    const data::Field& field = *feature.field;
    const double* subtracted = centres_.empty() ? nullptr : centres_.data() + feature.first_float;
    for (int64_t i = 0; i < count; ++i) {
      double number = field.is_constant(i) ? field.constants[i] : known(first + i);
      if (field.is_ranked()) number = field.encoded(i, number);
      own[i] = static_cast<Number>(scaled(first + i, number) - (subtracted ? subtracted[i] : 0));
    }
    if (!field.is_category()) continue;
    const int32_t code = code_of(feature, row);
    const bool is_unseen = code == 0 && !field.constant_code;
    numbers[layout_.numbers + feature.category] = is_unseen;
    is_any_unseen |= is_unseen;
    if (field.method == Method::index) {
      indices[feature.index] = static_cast<int32_t>(feature.first_code + code);
      continue;
    }
    std::fill_n(own, field.codes(), 0);
    own[code] = 1;
    for (int64_t i = 0; subtracted && i < field.codes(); ++i)
      own[i] -= static_cast<Number>(subtracted[i]);
  }
  return is_any_unseen;
}

template bool RowEncoder::write(Row, double*, float*, int32_t*) const;
template bool RowEncoder::write(Row, double*, double*, int32_t*) const;

}  // namespace kiln::plan
