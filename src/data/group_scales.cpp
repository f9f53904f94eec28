#include "data/group_scales.h"

#include "data/category_reader.h"

namespace kiln::data {

GroupScaleLearner::GroupScaleLearner(const Encoding& encoding) : encoding_(encoding) {
  for (const Field& field : encoding.features) {
    if (field.method != Method::withingroup) continue;
    for (int64_t own = 0; own < field.numbers(); ++own) components_.emplace_back(&field, own);
  }
}

std::vector<Moments>& GroupScaleLearner::moments_of(const std::string& group) {
  std::vector<Moments>& moments = groups_.try_emplace(group, components_.size()).first->second;
  if (std::ssize(groups_) <= Encoding::max_index) return moments;
  fail("withingroup has more than the limit of ", Encoding::max_index, " groups");
}

void GroupScaleLearner::add(const Table& table, const Split& split) {
  if (!encoding_.groups) return;
  const Column& names = encoding_.groups->column_in(table);
  std::vector<const Column*> columns;
  columns.reserve(components_.size());
  for (const auto& [field, own] : components_) columns.push_back(&field->column_in(table));
  ska::flat_hash_map<int64_t, std::vector<Moments>*, DataHash> known;
  for (int64_t row = 0; row < table.rows(); ++row) {
    if (split.of(row) != Use::training) continue;
    const auto [entry, is_new] = known.emplace(key_at(names, row), nullptr);
    if (is_new && is_known_at(names, row)) entry->second = &moments_of(category_at(names, row));
    for (size_t i = 0; entry->second && i < components_.size(); ++i) {
      const auto [field, own] = components_[i];
      double number = 0;
      if (!read_numbers(*columns[i], own, field->origin, row, {&number, 1})) continue;
      (*entry->second)[i].merge({.count = 1, .mean = number});
    }
  }
}

void GroupScaleLearner::pack(Packer& packer) const {
  for (const auto& [field, own] : components_) packer.put(field->origin);
  packer.put(groups_.size());
  for (const auto& [name, moments] : groups_) {
    packer.put_all(name);
    packer.put_all(moments);
  }
}

void GroupScaleLearner::merge(Unpacker& other) {
  std::vector<double> shifts;
  shifts.reserve(components_.size());
  for (const auto& [field, own] : components_)
    shifts.push_back(field->shift_from(other.get<int64_t>()));
  for (auto left = other.get<size_t>(); left > 0; --left) {
    std::vector<Moments>& own = moments_of(other.get_all<std::string>());
    for (size_t i = 0; Moments moments : other.get_all<std::vector<Moments>>()) {
      moments.mean += shifts.at(i);
      own[i++].merge(moments);
    }
  }
}

void GroupScaleLearner::finish(Encoding& encoding) const {
  if (!encoding.groups) return;
  Field& groups = *encoding.groups;
  if (groups_.empty()) fail("column `", groups.column, " has no value in the training rows");
  for (const auto& [name, moments] : groups_) groups.categories.push_back(name);
  std::ranges::sort(groups.categories, std::bind_front(category_precedes, groups.type));
  for (size_t first = 0; Field& field : encoding.features) {
    if (field.method != Method::withingroup) continue;
    // As for a constant feature, a value that never changed in its group has taught nothing.
    const double rounding = field.type == Type::real ? 0x1p-21 : 0;
    for (const std::string& name : groups.categories) {
      for (const Moments& own : std::span(groups_.at(name)).subspan(first, field.numbers())) {
        const bool varies = own.varies() && own.deviation() > rounding * std::abs(own.mean);
        field.group_scales.push_back(own.count > 0 ? own.mean : NAN);
        field.group_scales.push_back(varies ? 1 / own.deviation() : 0);
      }
    }
    std::ranges::fill(field.mean, 0);
    std::ranges::replace_if(field.constants, [](double held) { return !std::isnan(held); }, 0);
    first += field.numbers();
  }
}

}  // namespace kiln::data
