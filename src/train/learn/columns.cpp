#include "train/learn/columns.h"

#include <set>

#include "data/groups.h"
#include "data/statistics.h"
#include "encoding/cells.h"
#include "encoding/encoding.h"
#include "train/fit/objective.h"

namespace kiln::train {
namespace {

using data::Column;
using data::Table;

// How many distinct values `value_at` gives, apart from NaN. It stops counting at `most`.
template <class ValueAt>
size_t distinct_values(const Table& table, size_t most, ValueAt value_at) {
  std::set<decltype(value_at(0))> seen;
  for (int64_t row = 0; row < table.rows() && seen.size() < most; ++row) {
    if (const auto value = value_at(row); !std::isnan(value)) seen.insert(value);
  }
  return seen.size();
}

int64_t known_rows(const Table& table, const Column& column) {
  int64_t count = 0;
  for (int64_t row = 0; row < table.rows(); ++row) count += data::is_known_at(column, row);
  return count;
}

// Whether a column is like a random walk, as a price is, so that its changes are tiny beside its
// range.
bool wanders(const Table& table, const Column& column, const data::Groups& groups) {
  if (column.width > 0 || !data::is_floating(column.type)) return false;
  std::vector<double> latest(groups.count(), NAN);
  data::Moments levels, steps;
  for (int64_t row = 0; row < table.rows(); ++row) {
    double value = 0;
    data::read_numbers(column, 0, 0, row, {&value, 1});
    const double step = value - std::exchange(latest[groups.of(row)], value);
    if (std::isnan(step)) continue;
    levels.merge({.count = 1, .mean = value});
    steps.merge({.count = 1, .mean = step});
  }
  return steps.varies() && 5 * steps.deviation() < levels.deviation();
}

// The known values of a column of atoms.
struct Distribution {
  Distribution(const Table& table, const Column& column) {
    data::Sample sample;
    for (int64_t row = 0; column.width == 0 && row < table.rows(); ++row) {
      double value = 0;
      if (!data::read_numbers(column, 0, 0, row, {&value, 1})) continue;
      sample.add({&value, 1});
      moments.merge({.count = 1, .mean = value});
    }
    sorted = sample.sorted();
  }

  bool varies() const {
    return !sorted.empty() && moments.varies() && std::isfinite(moments.squares);
  }
  double at(double share) const { return data::quantile_of(sorted, share); }
  // The range of the middle 99%.
  double range() const { return at(0.995) - at(0.005); }
  // Whether a few outliers, such as bad prints, make up most of the standard deviation.
  bool is_wild() const { return range() > 0 && moments.deviation() > range(); }
  // Whether `robust` would press together values that are far apart, and are not rare.
  bool has_long_tail() const {
    const double reach = std::max(at(0.995) - at(0.5), at(0.5) - at(0.005));
    return !is_wild() && reach > 2 * data::Field::robust_limit * data::robust_range(sorted);
  }

  std::vector<double> sorted;
  data::Moments moments;
};

std::vector<std::string> encodings_for(const Table& table, const Column& column,
                                       const data::Roles& roles) {
  if (data::is_text(column.type)) {
    // A sequence network reads the floats of every step, and the indices of only the last.
    constexpr size_t most_slots = 16;
    const auto key = [&](int64_t row) { return data::key_at(column, row); };
    const bool is_by_step = roles.window && !std::ranges::count(roles.by, column.name) &&
                            distinct_values(table, most_slots + 1, key) <= most_slots;
    return {is_by_step ? "onehot" : "index"};
  }
  std::vector<std::string> methods;
  if (column.width == 0 && data::has_date(column.type)) {
    const auto varies = [&](double (*part)(const Column&, int64_t)) {
      return distinct_values(table, 2, [&](int64_t row) { return part(column, row); }) > 1;
    };
    if (data::has_clock(column.type) && varies(data::time_of_day))
      methods.emplace_back("timeofday");
    if (varies(data::day_of_week)) methods.emplace_back("dayofweek");
  }
  // Later rows have later times than any that were trained on, so the time itself predicts nothing.
  if (methods.empty() || column.name != roles.time) methods.emplace_back("robust");
  if (data::is_number(column.type)) {
    const Distribution values(table, column);
    if (values.varies() && values.has_long_tail()) methods.emplace_back("standard");
  }
  const bool keeps_nulls = roles.nulls != "drop" && known_rows(table, column) < table.rows();
  if (keeps_nulls) methods.emplace_back("isnull");
  return methods;
}

bool holds_yes_or_no(const Table& table, const Column& column) {
  if (column.type == data::Type::boolean) return true;
  if (column.width > 0 || !data::is_number(column.type) || data::is_floating(column.type))
    return false;
  for (int64_t row = 0; row < table.rows(); ++row) {
    const std::optional<int64_t> value = data::ticks_at(column, row);
    if (value && *value != 0 && *value != 1) return false;
  }
  return true;
}

// If the target is also a feature, its entry in `encode` is the feature's.
bool has_chosen_encoding(const data::Roles& roles, const Column& target) {
  return roles.encode.contains(target.name) && !std::ranges::count(roles.x, target.name);
}

// Where Huber's loss should turn linear, in the units of the encoded target. Empty if the squared
// error is better, as it is for a skewed target, whose mean Huber's loss would miss.
std::optional<double> huber_threshold(data::Roles& roles, const Table& table,
                                      const Column& target) {
  const Distribution values(table, target);
  if (!values.varies() || has_chosen_encoding(roles, target)) return std::nullopt;
  if (values.is_wild() && !roles.encode.contains(target.name)) {
    roles.encode[target.name] = {"robust"};
    return values.range() / data::robust_range(values.sorted);
  }
  const double above = values.at(0.99) - values.at(0.5), below = values.at(0.5) - values.at(0.01);
  const double body = (values.at(0.9) - values.at(0.1)) / 2;
  // A normal distribution's first percentile lies 1.8 times as far out as its tenth.
  const bool has_tails = body > 0 && std::min(above, below) > 2.1 * body;
  const bool is_symmetric = std::max(above, below) < 1.2 * std::min(above, below);
  return has_tails && is_symmetric ? std::optional(body / values.moments.deviation())
                                   : std::nullopt;
}

}  // namespace

ColumnChoice choose_columns(const data::Roles& given, const Table& sample, bool is_whole,
                            bool chooses_nulls) {
  ColumnChoice choice{given.completed(sample)};
  data::Roles& roles = choice.roles;
  if (chooses_nulls) roles.nulls = "mean";
  bool has_nulls = false;
  std::vector<std::string> numbers;
  for (const std::string& name : std::exchange(roles.x, {})) {
    const Column& column = sample.column(name);
    if (!roles.encode.contains(name)) {
      const bool is_empty = column.type != data::Type::guid && is_whole && column.width == 0 &&
                            !data::is_text(column.type) && known_rows(sample, column) == 0;
      if (is_empty || (column.type == data::Type::guid && given.x.empty())) {
        choice.left_out.push_back(name);
        continue;
      }
      roles.encode[name] = encodings_for(sample, column, roles);
      numbers.push_back(name);
    }
    has_nulls |= !data::is_text(column.type) && column.type != data::Type::guid &&
                 known_rows(sample, column) < sample.rows();
    roles.x.push_back(name);
  }
  if (roles.x.empty()) fail("no feature has a value to learn from");
  // An ONNX export cannot difference across a null that is filled with the mean, so rows with nulls
  // are dropped.
  if (roles.window > 1 && (chooses_nulls ? !has_nulls : roles.nulls != "mean")) {
    const data::Groups groups(sample, roles);
    for (const std::string& name : numbers) {
      if (!wanders(sample, sample.column(name), groups)) continue;
      roles.encode[name].emplace_back("change");
      if (chooses_nulls) roles.nulls = "drop";
    }
  }
  return choice;
}

nn::Loss choose_loss(data::Roles& roles, const Table& sample) {
  const auto all_targets = [&](auto test) {
    return std::ranges::all_of(roles.y,
                               [&](const auto& name) { return test(sample.column(name)); });
  };
  const auto is_class = [&](const Column& target) {
    return data::is_text(target.type) ||
           (has_chosen_encoding(roles, target) && roles.encode.at(target.name).front() == "index");
  };
  const auto is_yes_or_no = [&](const Column& target) {
    return holds_yes_or_no(sample, target) && !has_chosen_encoding(roles, target);
  };
  if (all_targets(is_yes_or_no)) return loss_named("bcelogits");
  if (all_targets([&](const Column& each) { return is_class(each) || is_yes_or_no(each); })) {
    return loss_named("ce");
  }
  if (!all_targets(std::not_fn(is_class)))
    fail("y mixes classes and numbers: learn a model for each");
  std::optional<double> widest;
  for (const std::string& name : roles.y) {
    widest = std::max(widest, huber_threshold(roles, sample, sample.column(name)));
  }
  return widest ? loss_named("huber", {{"delta", *widest}}) : loss_named("mse");
}

}  // namespace kiln::train
