#include "encoding/encoding.h"

#include <functional>
#include <iomanip>
#include <numeric>
#include <span>
#include <unordered_set>

namespace kiln::data {
namespace {

template <class Enum>
struct Named {
  const char* name;
  Enum value;
};

// Both are in the order of their enumeration.
constexpr Named<Method> method_names[] = {
    {"standard", Method::standard},
    {"raw", Method::raw},
    {"change", Method::change},
    {"robust", Method::robust},
    {"quantile", Method::quantile},
    {"withingroup", Method::withingroup},
    {"log", Method::log},
    {"logreturn", Method::logreturn},
    {"isnull", Method::isnull},
    {"timeofday", Method::timeofday},
    {"dayofweek", Method::dayofweek},
    {"onehot", Method::onehot},
    {"index", Method::index},
};

constexpr Named<Output> output_names[] = {
    {"value", Output::value},         {"raw", Output::raw_value},
    {"log", Output::log_value},       {"scores", Output::class_scores},
    {"logit", Output::logit},         {"probability", Output::probability},
    {"quantiles", Output::quantiles}, {"gaussian", Output::gaussian},
    {"free", Output::free},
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
  if (method == Method::log || method == Method::logreturn) return is_number(type);
  return !is_text(type);
}

// Whether the loss leaves the choice of this encoding of a target to the user.
bool may_encode_target(Output output, Method method) {
  const bool is_linear =
      method == Method::standard || method == Method::raw || method == Method::robust;
  if (output == Output::gaussian) return is_linear;
  if (output == Output::free && method == Method::index) return true;
  const bool is_scaled =
      output == Output::value || output == Output::quantiles || output == Output::free;
  return is_scaled && (is_linear || method == Method::log);
}

Field target_for(const Column& column, const Encoding& encoding) {
  const Output output = encoding.output;
  const bool is_label = column.width == 0 && !is_floating(column.type);
  Method method =
      output == Output::value || encoding.predicts_distribution() ? Method::standard : Method::raw;
  if (output == Output::class_scores || (encoding.is_binary() && is_label) ||
      (output == Output::free && is_text(column.type))) {
    method = Method::index;
  } else if (is_text(column.type)) {
    fail("the target `", column.name, " holds ", contents(column.type, column.width),
         ", which need a loss for classes, such as ce");
  }
  if (method == Method::index && column.width > 0) {
    fail("the loss needs a class in each row, and the target `", column.name, " holds vectors");
  }

  // If the column is also a feature, its entry in `encode` applies to the feature alone.
  const auto chosen = encoding.roles.encode.find(column.name);
  if (chosen != encoding.roles.encode.end() && !std::ranges::count(encoding.roles.x, column.name)) {
    const Method first = method_named(chosen->second.front());
    if (may_encode_target(output, first)) method = first;
    for (const std::string& name : chosen->second) {
      if (method == method_named(name)) continue;
      fail("with this loss, the target `", column.name, " cannot be encoded as ", name);
    }
  }
  return field_for(column, method);
}

Field groups_for(const Roles& roles, const Table& table) {
  if (!roles.scaleby && roles.by.size() != 1) {
    fail("withingroup needs one column of groups: name it with the option scaleby",
         roles.by.empty() ? ", or by" : "");
  }
  return field_for(table.column(roles.scaleby.value_or(roles.by.empty() ? "" : roles.by[0])),
                   Method::index);
}

// "q10", "q2_5"
std::string quantile_name(double quantile) {
  std::string name = text('q', std::fixed, std::setprecision(10), 100 * quantile);
  name.erase(name.find_last_not_of('0') + 1);
  if (name.back() == '.') name.pop_back();
  std::ranges::replace(name, '.', '_');
  return name;
}

// The fraction of the training values below a number, by interpolation. A value that several
// percentiles share gets the middle of their ranks.
double rank_among(std::span<const double> percentiles, double number) {
  if (std::isnan(number)) return number;
  const auto [first, end] = std::ranges::equal_range(percentiles, number);
  const auto below = static_cast<double>(first - percentiles.begin());
  const auto steps = static_cast<double>(percentiles.size() - 1);
  if (first != end) return (below + static_cast<double>(end - first - 1) / 2) / steps;
  if (first == percentiles.begin() || first == percentiles.end()) return std::min(below, 1.0);
  return (below - 1 + (number - first[-1]) / (*first - first[-1])) / steps;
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
                    (field.is_category() || field.categories.empty()) &&
                    (field.moments.empty() || field.moments.size() == 2 * field.mean.size());
  const int32_t code = field.constant_code.value_or(0);
  const bool constants_fit =
      (field.constants.empty() || field.constants.size() == field.mean.size()) && code >= 0 &&
      code < field.codes();
  const int64_t percentiles = field.method == Method::quantile ? Field::percentile_count : 0;
  bool percentiles_fit = std::ssize(field.percentiles) == percentiles * std::ssize(field.mean) &&
                         std::ranges::all_of(field.percentiles, is_finite);
  for (size_t i = 0; percentiles_fit && i < field.percentiles.size(); i += percentiles) {
    percentiles_fit = std::ranges::is_sorted(std::span(field.percentiles).subspan(i, percentiles));
  }
  if (!fits || !constants_fit || !percentiles_fit)
    fail("the encoding of `", field.column, " is inconsistent");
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

double Field::encoded(size_t component, double number) const {
  if (method == Method::quantile) {
    return rank_among(
        std::span(percentiles).subspan(component * percentile_count, percentile_count), number);
  }
  const double scaled = (number - centre(component)) / deviation[component];
  if (method != Method::robust) return scaled;
  const double bounded = std::clamp(scaled, -1e100, 1e100);  // so that its square is finite
  return bounded / std::sqrt(1 + bounded * bounded / (robust_limit * robust_limit));
}

double Field::within_group(int32_t group, size_t component, double number) const {
  if (group < 0) return NAN;
  const double* scale = &group_scales[2 * (group * mean.size() + component)];
  return (number - scale[0]) * scale[1];
}

double Field::shift_from(int64_t other_origin) const {
  // A difference between rows does not depend on the origin.
  return takes_change() ? 0 : static_cast<double>(__extension__ __int128{other_origin} - origin);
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
  if (roles.outputs && output) fail("outputs is for a loss function, given with the option loss");
  encoding.output = roles.outputs ? Output::free
                    : output      ? *output
                                  : output_for_targets(encoding.roles, table);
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
  if (std::ranges::count(encoding.features, Method::withingroup, &Field::method) > 0) {
    encoding.groups = groups_for(roles, table);
  }
  return encoding;
}

void Encoding::name_results() {
  results.clear();
  if (output == Output::free) {
    const int64_t count = output_width();
    results.push_back({.column = "output", .width = count > 1 ? count : 0, .method = Method::raw});
  }
  for (size_t i = 0; predicts_distribution() && i < targets.size(); ++i) {
    const Field& target = targets[i];
    for (const double quantile : quantiles) {
      results.emplace_back(target).column += '_' + quantile_name(quantile);
    }
    if (output != Output::gaussian) continue;
    results.push_back(target);
    results.push_back({.column = target.column + "_deviation",
                       .type = target.type == Type::real ? Type::real : Type::float64,
                       .width = target.width,
                       .method = Method::raw});
  }
  std::unordered_set<std::string_view> names;
  for (const Field& result : results) {
    if (names.insert(result.column).second) continue;
    fail("two columns of the prediction would be named `", result.column, ": rename a target");
  }
}

void Encoding::check() const {
  if (features.empty() || targets.empty() || !(mean_weight > 0)) fail("the encoding is incomplete");
  const bool quantiles_fit = output == Output::quantiles ? quantiles.size() > 1 : quantiles.empty();
  if ((std::ranges::any_of(features, &Field::takes_change) && !roles.looks_back()) ||
      !quantiles_fit || roles.outputs.has_value() != (output == Output::free) ||
      (groups && groups->method != Method::index)) {
    fail("the encoding disagrees with its options");
  }
  if (groups) check_field(*groups);
  for (const Field& feature : features) {
    check_field(feature);
    const bool is_grouped = feature.method == Method::withingroup;
    const size_t scales =
        is_grouped && groups ? groups->categories.size() * feature.mean.size() : 0;
    if (feature.group_scales.size() == 2 * scales && (scales > 0) == is_grouped) continue;
    fail("the encoding of `", feature.column, " is inconsistent");
  }
  for (const Field& target : targets) {
    check_field(target);
    const size_t classes = target.categories.size();
    const bool has_classes = output == Output::class_scores || output == Output::free;
    const bool fits = target.method == Method::index
                          ? (is_binary() ? classes == 2 : has_classes && classes)
                          : may_encode_target(output, target.method) ||
                                (target.method <= Method::raw && output != Output::class_scores);
    if (!fits) fail("the encoding of the target `", target.column, " is inconsistent");
  }
}

int64_t Encoding::input_width() const { return total_over(features, std::mem_fn(&Field::floats)); }

int64_t Encoding::index_width() const {
  return std::ranges::count(features, Method::index, &Field::method);
}

int64_t Encoding::index_codes() const {
  return total_over(features, [](const Field& field) {
    return field.method == Method::index ? field.codes() : 0;
  });
}

int64_t Encoding::outputs_per_number() const {
  return output == Output::quantiles ? std::ssize(quantiles) : output == Output::gaussian ? 2 : 1;
}

int64_t Encoding::central_output() const {
  const auto from_median = [](double quantile) { return std::abs(quantile - 0.5); };
  return std::ranges::min_element(quantiles, {}, from_median) - quantiles.begin();
}

int64_t Encoding::outputs(const Field& target) const {
  if (!target.is_category()) return target.numbers() * outputs_per_number();
  return is_binary() ? 1 : std::ssize(target.categories);
}

int64_t Encoding::output_width() const {
  if (roles.outputs) return *roles.outputs;
  return total_over(targets, [this](const Field& target) { return outputs(target); });
}

int64_t Encoding::target_width() const {
  return total_over(targets,
                    [](const Field& target) { return std::max<int64_t>(target.width, 1); });
}

bool Encoding::has_only_classes() const {
  return !is_binary() && std::ranges::all_of(targets, &Field::is_category);
}

int64_t Encoding::prediction_width() const {
  return output == Output::class_scores ? std::ssize(targets) : output_width();
}

void Encoding::check_has_probabilities() const {
  if (is_binary() || output == Output::class_scores) return;
  fail("the model predicts numbers, which have no probabilities");
}

}  // namespace kiln::data
