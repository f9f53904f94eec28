#include "data/encoding.h"

#include <numeric>

namespace kiln::data {
namespace {

template <class Enum>
struct Named {
  const char* name;
  Enum value;
};

// Both are in the order of their enumeration.
constexpr Named<Method> method_names[] = {
    {"standard", Method::standard},   {"raw", Method::raw},
    {"change", Method::change},       {"timeofday", Method::timeofday},
    {"dayofweek", Method::dayofweek}, {"onehot", Method::onehot},
    {"index", Method::index},
};

constexpr Named<Output> output_names[] = {
    {"value", Output::value},   {"raw", Output::raw_value},
    {"log", Output::log_value}, {"scores", Output::class_scores},
    {"logit", Output::logit},   {"probability", Output::probability},
};

// "longs", "vectors of 3 reals"
std::string contents(Type type, int64_t width) {
  return width == 0 ? text(type_name(type), "s") : "vectors of " + counted(width, type_name(type));
}

bool suits(Method method, Type type, int64_t width) {
  if (type == Type::guid) return false;
  if (method == Method::onehot || method == Method::index) return width == 0;
  if (method == Method::timeofday) return width == 0 && has_clock(type);
  if (method == Method::dayofweek) return width == 0 && has_date(type);
  return !is_text(type);
}

Field target_for(const Column& column, const Encoding& encoding) {
  const bool is_label = column.width == 0 && !is_floating(column.type);
  Method method = encoding.output == Output::value ? Method::standard : Method::raw;
  if (encoding.output == Output::class_scores || (encoding.is_binary() && is_label)) {
    method = Method::index;
  } else if (is_text(column.type)) {
    fail("the target `", column.name, " holds ", contents(column.type, column.width),
         ", which need a loss for classes, such as ce");
  }
  if (method == Method::index && column.width > 0) {
    fail("the loss needs a class in each row, and the target `", column.name, " holds vectors");
  }

  // If the column is also a feature, its entry is the feature's.
  const auto chosen = encoding.roles.encode.find(column.name);
  if (chosen != encoding.roles.encode.end() && !std::ranges::count(encoding.roles.x, column.name)) {
    for (const std::string& name : chosen->second) {
      if (method == Method::standard && method_named(name) == Method::raw) method = Method::raw;
      if (method == method_named(name)) continue;
      fail("with this loss, the target `", column.name, " cannot be encoded as ", name);
    }
  }
  return field_for(column, method);
}

Output output_for_targets(const Roles& roles, const Table& table) {
  const auto chosen = roles.encode.find(roles.y.front());
  const bool is_index = chosen != roles.encode.end() && chosen->second.front() == "index";
  return is_index || is_text(table.column(roles.y.front()).type) ? Output::class_scores
                                                                 : Output::value;
}

void check_field(const Field& field) {
  const auto is_finite = [](double number) { return std::isfinite(number); };
  const auto is_positive = [](double number) { return number > 0 && std::isfinite(number); };
  const bool fits = field.width >= 0 && suits(field.method, field.type, field.width) &&
                    std::ssize(field.mean) == field.numbers() &&
                    field.deviation.size() == field.mean.size() &&
                    std::ranges::all_of(field.mean, is_finite) &&
                    std::ranges::all_of(field.deviation, is_positive) &&
                    (field.is_category() || field.categories.empty());
  const int32_t code = field.constant_code.value_or(0);
  const bool constants_fit =
      (field.constants.empty() || field.constants.size() == field.mean.size()) && code >= 0 &&
      code < field.codes();
  if (!fits || !constants_fit) fail("the encoding of `", field.column, " is inconsistent");
}

template <class Size>
int64_t total_over(const std::vector<Field>& fields, Size size) {
  return std::transform_reduce(fields.begin(), fields.end(), int64_t{0}, std::plus(), size);
}

}  // namespace

const char* method_name(Method method) { return method_names[static_cast<size_t>(method)].name; }
const char* output_name(Output output) { return output_names[static_cast<size_t>(output)].name; }

Method method_named(std::string_view name) {
  return find_named(method_names, "encoding", name).value;
}

Output output_named(std::string_view name) {
  return find_named(output_names, "kind of output", name).value;
}

int64_t Field::numbers() const {
  if (method == Method::timeofday) return 2;  // sine and cosine
  if (method == Method::dayofweek) return 7;
  return is_category() ? 0 : std::max<int64_t>(width, 1);
}

double Field::shift_from(int64_t other_origin) const {
  // A change is the same from every origin.
  return method == Method::standard
             ? static_cast<double>(__extension__ __int128{other_origin} - origin)
             : 0;
}

void Field::refuse(const Column& found, const std::string& name) const {
  fail(name, " holds ", contents(found.type, found.width), ", and the model was fitted on ",
       contents(type, width));
}

const Column& Field::column_in(const Table& table) const {
  const Column& found = table.column(column);
  if (table.rows() > 0 && !accepts(found)) refuse(found, table.name_of(column));
  return found;
}

Field field_for(const Column& column, Method method) {
  if (!suits(method, column.type, column.width)) {
    fail("column `", column.name, " holds ", contents(column.type, column.width),
         ", which cannot be encoded as ", method_name(method));
  }
  return {.column = column.name, .type = column.type, .width = column.width, .method = method};
}

Encoding Encoding::planned(const Roles& roles, const Table& table, std::optional<Output> output) {
  Encoding encoding{.roles = roles.completed(table)};
  encoding.output = output ? *output : output_for_targets(encoding.roles, table);
  for (const std::string& name : encoding.roles.x) {
    const Column& column = table.column(name);
    const auto chosen = roles.encode.find(name);
    if (chosen == roles.encode.end()) {
      encoding.features.push_back(
          field_for(column, is_text(column.type) ? Method::onehot : Method::standard));
      continue;
    }
    for (const std::string& method : chosen->second) {
      encoding.features.push_back(field_for(column, method_named(method)));
    }
  }
  for (const std::string& name : encoding.roles.y) {
    encoding.targets.push_back(target_for(table.column(name), encoding));
  }
  return encoding;
}

void Encoding::check() const {
  if (features.empty() || targets.empty() || !(mean_weight > 0)) fail("the encoding is incomplete");
  const auto is_change = [](const Field& field) { return field.method == Method::change; };
  if (std::ranges::any_of(features, is_change) && !roles.looks_back()) {
    fail("the encoding disagrees with its options");
  }
  std::ranges::for_each(features, check_field);
  for (const Field& target : targets) {
    check_field(target);
    const size_t classes = target.categories.size();
    const bool fits = target.method == Method::index
                          ? (is_binary() ? classes == 2 : output == Output::class_scores && classes)
                          : target.method <= Method::raw && output != Output::class_scores;
    if (!fits) fail("the encoding of the target `", target.column, " is inconsistent");
  }
}

int64_t Encoding::input_width() const {
  return total_over(features, [](const Field& field) {
    return field.method == Method::onehot ? field.codes() : field.numbers();
  });
}

int64_t Encoding::index_width() const {
  return std::ranges::count(features, Method::index, &Field::method);
}

int64_t Encoding::index_codes() const {
  return total_over(features, [](const Field& field) {
    return field.method == Method::index ? field.codes() : 0;
  });
}

int64_t Encoding::outputs(const Field& target) const {
  if (!target.is_category()) return target.numbers();
  return is_binary() ? 1 : std::ssize(target.categories);
}

int64_t Encoding::output_width() const {
  return total_over(targets, [this](const Field& target) { return outputs(target); });
}

int64_t Encoding::prediction_width() const {
  return output == Output::class_scores ? std::ssize(targets) : output_width();
}

void Encoding::check_has_probabilities() const {
  if (is_binary() || output == Output::class_scores) return;
  fail("the model predicts numbers, which have no probabilities");
}

}  // namespace kiln::data
