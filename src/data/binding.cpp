#include "data/binding.h"

#include <ATen/core/functional.h>

#include <span>
#include <unordered_set>

#include "encoding/categories.h"

namespace kiln::data {
namespace {

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

void check_named_columns(const Binding& binding) {
  const Roles& roles = binding.roles;
  if (roles.x.empty()) fail("the option x is needed: the columns, in the network's order");
  const auto check = [](const auto& entries, const char* option, const auto& names,
                        const char* role) {
    for (const auto& entry : entries) {
      if (!is_among(names, entry.first)) fail(option, " names `", entry.first, ", which is ", role);
    }
  };
  check(roles.encode, "encode", roles.x, "not in x");
  check(binding.categories, "categories", roles.x, "not in x; an output's go in classes");
  check(binding.classes, "classes", roles.y, "not in y");
  for (const auto& [option, given] :
       {std::pair("mean", &binding.mean), std::pair("deviation", &binding.deviation)}) {
    for (const auto& [name, numbers] : given->by_column) {
      const bool is_feature = is_among(roles.x, name);
      if (is_feature != is_among(roles.y, name)) continue;
      fail(option, " names `", name, ", which is in ",
           is_feature ? "both x and y: give the output another name" : "neither x nor y");
    }
  }
}

bool has_own_scale(const Binding& binding, const std::string& name) {
  return binding.mean.by_column.contains(name) || binding.deviation.by_column.contains(name);
}

void check_categories(const std::string& what, const GivenCategories& given, int64_t most) {
  if (std::ssize(given.names) > most) fail(what, " are more than the limit of ", most);
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : given.names) {
    if (seen.insert(name).second) continue;
    fail(what, " have ", name.empty() ? "a null" : category_label(given.type, name), " twice");
  }
}

// Fails if the schema has the field's column, and that cannot hold its categories.
void check_fits_schema(const std::string& what, const Field& field, const Binding& binding) {
  const auto known = binding.schema.find(field.column);
  if (known == binding.schema.end() || field.accepts(known->second)) return;
  fail(what, " are ", type_name(field.type), "s, and the schema's column holds ",
       known->second.width > 0 ? "vector" : type_name(known->second.type), "s");
}

std::vector<Method> bound_methods(const Binding& binding, const std::string& name) {
  const auto chosen = binding.roles.encode.find(name);
  if (chosen != binding.roles.encode.end()) {
    return c10::fmap(chosen->second, method_named);
  }
  if (binding.categories.contains(name)) return {Method::onehot};
  const bool is_listed = !binding.mean.listed.empty() || !binding.deviation.listed.empty();
  return {is_listed || has_own_scale(binding, name) ? Method::standard : Method::raw};
}

Field category_feature(const Binding& binding, const std::string& name, Method method) {
  const auto found = binding.categories.find(name);
  if (found == binding.categories.end()) fail("column `", name, " needs its categories");
  const GivenCategories& given = found->second;
  const std::string what = "the categories of `" + name;
  check_categories(what, given,
                   method == Method::index ? Encoding::max_index : Encoding::max_onehot);
  Field field = field_for({.name = name, .type = given.type}, method);
  check_fits_schema(what, field, binding);
  field.categories = given.names;
  std::erase(field.categories, "");
  std::ranges::sort(field.categories, std::bind_front(category_precedes, field.type));
  return field;
}

// The field has a mean of 0 and a deviation of 1, except that dayofweek has the means of a whole
// week.
Field number_field(const Column& column, Method method) {
  if (method == Method::quantile || method == Method::withingroup) {
    fail("column `", column.name, " cannot be bound as ", method_name(method),
         ", which fit must learn");
  }
  Field field = field_for(column, method);
  field.mean.assign(field.numbers(), method == Method::dayofweek ? 1.0 / 7 : 0);
  field.deviation.assign(field.numbers(), 1);
  return field;
}

// The type assumed for a column that the schema lacks. Data of an incompatible type is refused
// later.
Column assumed_column(const Binding& binding, const std::string& name) {
  if (const auto known = binding.schema.find(name); known != binding.schema.end()) {
    return known->second;
  }
  const auto is_calendar = [](Method method) { return Field{.method = method}.is_calendar(); };
  const bool is_temporal = std::ranges::any_of(bound_methods(binding, name), is_calendar);
  return {.name = name, .type = is_temporal ? Type::timestamp : Type::float64};
}

Field bound_feature(const Binding& binding, const std::string& name, Method method) {
  if (Field{.method = method}.is_category()) return category_feature(binding, name, method);
  const Column column = assumed_column(binding, name);
  if (is_text(column.type) && !binding.categories.contains(name)) {
    fail("column `", name, " needs its categories");
  }
  return number_field(column, method);
}

// Shares the numbers out among the scaled fields: all of them, or those of one column.
void fill_scale(std::vector<Field>& fields, std::vector<double> Field::* part,
                std::span<const double> numbers, const std::optional<std::string>& column) {
  const std::string what =
      text(part == &Field::mean ? "mean" : "deviation", column ? " of `" + *column : "");
  for (const double number : numbers) {
    if (!std::isfinite(number)) fail(what, " must be finite, got ", number);
    if (part == &Field::deviation && (number <= 0 || !std::isfinite(1 / number))) {
      fail(what, " must be above 0, got ", number);
    }
  }
  std::vector<std::span<double>> places;
  std::vector<std::string> names;
  size_t needed = 0;
  for (Field& field : fields) {
    if (!field.is_scaled() || (column && field.column != *column)) continue;
    needed += places.emplace_back(field.*part).size();
    names.push_back(field.column);
  }
  if (needed == 0) fail(what, " is of no use: nothing there is encoded as standard or change");
  if (numbers.size() != needed) {
    fail(what, " must have ", counted(static_cast<int64_t>(needed), "number"),
         column ? "" : ", for `" + joined(names, "`"), ", got ", numbers.size(),
         numbers.size() > needed ? "; a column of vectors needs the option schema" : "");
  }
  for (const std::span<double> own : places) {
    std::ranges::copy(numbers.first(own.size()), own.begin());
    numbers = numbers.subspan(own.size());
  }
}

void fill_column_scales(std::vector<Field>& fields, const Binding& binding,
                        const std::vector<std::string>& columns) {
  for (const auto& [part, given] :
       {std::pair(&Field::mean, &binding.mean), std::pair(&Field::deviation, &binding.deviation)}) {
    for (const auto& [name, numbers] : given->by_column) {
      if (is_among(columns, name)) fill_scale(fields, part, numbers, name);
    }
  }
}

// Fails if a feature needs a mean or a deviation that the user did not give.
void check_has_scale(const Field& field, const Binding& binding) {
  if (field.is_category() || field.is_calendar() || field.method == Method::isnull) return;
  const auto covers = [&](const GivenNumbers& given) {
    return field.is_scaled() && (!given.listed.empty() || given.by_column.contains(field.column));
  };
  const bool needs_scale = field.method == Method::standard || field.method == Method::robust;
  if (needs_scale && !covers(binding.mean) && !covers(binding.deviation)) {
    fail("column `", field.column, " is encoded as ", method_name(field.method),
         ", and has no mean or deviation");
  }
  if (binding.roles.nulls == "mean" && !covers(binding.mean)) {
    fail("nulls is `mean, and column `", field.column, " has no mean");
  }
}

Field value_target(const Binding& binding, const std::string& name, int64_t outputs) {
  const bool is_vector = binding.roles.y.size() == 1 && outputs > 1;
  const auto known = binding.schema.find(name);
  const Column column = known != binding.schema.end()
                            ? known->second
                            : Column{.name = name, .width = is_vector ? outputs : 0};
  if (is_text(column.type)) fail("the target `", name, " needs its classes");
  const bool is_scaled = has_own_scale(binding, name) && !is_among(binding.roles.x, name);
  return number_field(column, is_scaled ? Method::standard : Method::raw);
}

// Unless they are named, classes count from 0, and a single output is a yes or no.
GivenCategories bound_classes(const Binding& binding, const std::string& name, int64_t outputs) {
  if (const auto found = binding.classes.find(name); found != binding.classes.end()) {
    return found->second;
  }
  if (outputs == std::ssize(binding.roles.y)) return {Type::boolean, {"0", "1"}};
  if (binding.roles.y.size() > 1) fail("the target `", name, " needs its classes");
  GivenCategories counted_up{.type = Type::int64};
  for (int64_t i = 0; i < std::min(outputs, Encoding::max_onehot + 1); ++i) {
    counted_up.names.push_back(std::to_string(i));
  }
  return counted_up;
}

Field class_target(const Binding& binding, const std::string& name, int64_t outputs) {
  GivenCategories given = bound_classes(binding, name, outputs);
  const std::string what = "the classes of `" + name;
  check_categories(what, given, Encoding::max_onehot);
  if (given.names.size() < 2 || is_among(given.names, "")) {
    fail(what, " must be two or more, and none null");
  }
  Field field = field_for({.name = name, .type = given.type}, Method::index);
  check_fits_schema(what, field, binding);
  field.categories = std::move(given.names);
  return field;
}

Output class_output(const Encoding& encoding, const Binding& binding, int64_t outputs) {
  const auto has_two = [](const Field& target) { return target.categories.size() == 2; };
  if (outputs != std::ssize(encoding.targets) || !std::ranges::all_of(encoding.targets, has_two)) {
    return Output::class_scores;
  }
  if (!binding.output) {
    fail("the network has one output for two classes: set the option output to `logits or ",
         "`probabilities, to say which that is");
  }
  return binding.output == "logits" ? Output::logit : Output::probability;
}

// Kiln's code for each of a feature's categories, in the network's order.
std::vector<int64_t> kiln_codes(const Field& field, const Binding& binding) {
  const std::vector<std::string>& names = binding.categories.at(field.column).names;
  std::vector<int64_t> codes;
  codes.reserve(names.size());
  for (const std::string& name : names) codes.push_back(category_position(field, name) + 1);
  return codes;
}

}  // namespace

Encoding bound_features(const Binding& binding) {
  check_named_columns(binding);
  Encoding encoding{.roles = binding.roles};
  std::vector<Field>& features = encoding.features;
  for (const std::string& name : binding.roles.x) {
    bool has_category = false;
    for (const Method method : bound_methods(binding, name)) {
      has_category |= features.emplace_back(bound_feature(binding, name, method)).is_category();
    }
    if (binding.categories.contains(name) && !has_category) {
      fail("column `", name, " has categories, and is encoded as neither onehot nor index");
    }
  }
  fill_column_scales(features, binding, binding.roles.x);
  if (const auto& means = binding.mean.listed; !means.empty()) {
    fill_scale(features, &Field::mean, means, std::nullopt);
  }
  if (const auto& deviations = binding.deviation.listed; !deviations.empty()) {
    fill_scale(features, &Field::deviation, deviations, std::nullopt);
  }
  for (const Field& field : features) check_has_scale(field, binding);
  return encoding;
}

void add_bound_targets(Encoding& encoding, const Binding& binding, int64_t outputs) {
  const bool has_classes = binding.output ? binding.output != "values" : !binding.classes.empty();
  if (!has_classes && !binding.classes.empty()) fail("output is `values, which have no classes");
  for (const std::string& name : binding.roles.y) {
    encoding.targets.push_back((has_classes ? class_target : value_target)(binding, name, outputs));
  }
  fill_column_scales(encoding.targets, binding, binding.roles.y);
  encoding.output = has_classes ? class_output(encoding, binding, outputs) : Output::value;
  encoding.check();
}

std::vector<int64_t> network_floats(const Encoding& encoding, const Binding& binding) {
  std::vector<int64_t> places;
  if (std::ranges::count(encoding.features, Method::onehot, &Field::method) == 0) return places;
  for (int64_t start = 0; const Field& field : encoding.features) {
    if (field.method == Method::onehot) {
      for (const int64_t code : kiln_codes(field, binding)) places.push_back(start + code);
      start += field.codes();
    }
    for (int64_t own = 0; own < field.numbers(); ++own) places.push_back(start++);
  }
  return places;
}

std::vector<int64_t> network_codes(const Encoding& encoding, const Binding& binding) {
  std::vector<int64_t> codes(encoding.index_codes(), -1);
  for (int64_t start = 0; const Field& field : encoding.features) {
    if (field.method != Method::index) continue;
    for (int64_t own = 0; const int64_t code : kiln_codes(field, binding)) {
      codes[start + code] = own++;
    }
    start += field.codes();
  }
  return codes;
}

}  // namespace kiln::data
