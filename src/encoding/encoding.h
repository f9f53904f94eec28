// How a table's columns become a network's inputs and targets, and its outputs become predictions.
// An encoding is learnt once from the training rows, or given to `bind`, and never changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "encoding/roles.h"

namespace kiln::data {

enum class Method {
  standard,
  raw,
  change,
  robust,
  quantile,
  withingroup,
  log,
  logreturn,
  isnull,
  timeofday,
  dayofweek,
  onehot,
  index,
};

const char* method_name(Method method);
Method method_named(std::string_view name);

// What a network's outputs are, which follows from the loss.
enum class Output {
  value,         // a standardised target
  raw_value,     // an unscaled target
  log_value,     // the target's logarithm
  class_scores,  // one for each class, to go through a softmax
  logit,         // the log-odds of the positive class
  probability,   // of the positive class
  quantiles,     // the quantiles of each number of a standardised target, side by side
  gaussian,      // for each number of a standardised target, a mean and a log deviation
  free,          // uninterpreted: only the user's own loss gives them meaning
};

const char* output_name(Output output);
Output output_named(std::string_view name);

// One column with one encoding method, and the statistics learnt for it. A field reads each cell as
// `numbers()` values, such as a vector's items or a time's sine and cosine. `component` indexes
// them.
struct Field {
  static constexpr int64_t percentile_count = 101;
  static constexpr double robust_limit = 3;

  std::string column;
  Type type = Type::float64;
  int64_t width = 0;  // as in Column
  Method method = Method::standard;
  // Subtracted from integers before they become doubles, to keep the precision of timestamps.
  // `mean` is relative to the origin.
  int64_t origin = 0;
  // For each number, over the training rows. `deviation` is 1 if the number is constant or
  // unscaled. For robust and quantile `mean` is the median, and for robust `deviation` is the
  // interquartile range.
  std::vector<double> mean, deviation;
  // A feature's categories are sorted, with codes from 1. Code 0 is a null or an unseen value. A
  // target's are in the order of the network's outputs, with codes from 0.
  std::vector<std::string> categories;
  // A feature that was constant in training taught the network nothing, so it is always encoded as
  // that constant. This holds each number's constant, or NaN if it varied. Empty if all varied.
  std::vector<double> constants;
  std::optional<int32_t> constant_code;
  // For quantile: `percentile_count` values for each number in turn.
  std::vector<double> percentiles;
  // For withingroup: a mean and a factor for each number, in each of Encoding::groups in turn. The
  // mean is NaN for a group that had no value.
  std::vector<double> group_scales;
  // For a feature that is not standardised: each number's true training mean and deviation in turn,
  // for measuring drift. Empty in a model that came from `bind`, or was saved without them.
  std::vector<double> moments;

  bool has_constants() const { return !constants.empty() || constant_code; }
  bool is_constant(size_t component) const {
    return !constants.empty() && !std::isnan(constants[component]);
  }
  bool is_category() const { return method == Method::onehot || method == Method::index; }
  bool takes_change() const { return method == Method::change || method == Method::logreturn; }
  bool takes_log() const { return method == Method::log || method == Method::logreturn; }
  // Whether the field reads the column's own values, less the origin, with no log or other mapping.
  bool reads_values() const { return method <= Method::withingroup; }
  bool is_scaled() const {
    return method == Method::standard || method == Method::robust || takes_change() || takes_log();
  }
  // Whether `mean` and `deviation` are the true training statistics (after any scaling by group).
  bool is_standardised() const {
    return (is_scaled() && method != Method::robust) || method == Method::withingroup;
  }
  // Whether the field is learnt from quantiles of the values, and encoded by a nonlinear function.
  bool is_ranked() const { return method == Method::robust || method == Method::quantile; }
  bool is_calendar() const { return method == Method::timeofday || method == Method::dayofweek; }
  // How many numbers a cell is read as: 0 for a category.
  int64_t numbers() const;
  int64_t codes() const { return std::ssize(categories) + 1; }
  // The field's width in the floating-point input.
  int64_t floats() const { return method == Method::onehot ? codes() : numbers(); }
  // What is subtracted from a number before it is divided by its deviation.
  double centre(size_t component) const { return is_scaled() ? mean[component] : 0; }
  // A feature's number as the network is given it.
  double encoded(size_t component, double number) const;
  // Standardises a number within a group, given its position in Encoding::groups. NaN for group -1.
  double within_group(int32_t group, size_t component, double number) const;

  // What to add to numbers that were read with `other_origin`, to make them relative to `origin`.
  double shift_from(int64_t other_origin) const;

  // Whether a column's type and width are compatible with those in training.
  bool accepts(const Column& found) const {
    return found.width == width && can_stand_for(found.type, type);
  }
  [[noreturn]] void refuse(const Column& found, const std::string& name) const;
  // The table's column, if the field accepts it.
  const Column& column_in(const Table& table) const;
};

// A field with nothing yet learnt. Fails unless the method suits the column.
Field field_for(const Column& column, Method method);

struct Encoding {
  static constexpr int64_t max_onehot = 1 << 16;  // also for a target's classes
  static constexpr int64_t max_index = 1 << 24;

  // The fields that these roles call for, with nothing yet learnt. A null `output` lets the
  // targets' types choose between values and class scores.
  static Encoding planned(const Roles& roles, const Table& table, std::optional<Output> output);
  // Fills in `results`, once the targets and quantiles are set.
  void name_results();
  // Fails unless every size agrees, as one read from a file may not.
  void check() const;

  // The sizes of the floating-point input and of the input of indices. Either may be 0.
  int64_t input_width() const;
  int64_t index_width() const;
  // The rows of one embedding table for all the index features, each of which has its own range.
  int64_t index_codes() const;

  bool is_binary() const { return output == Output::logit || output == Output::probability; }
  // Whether each number of a target has several outputs, which describe its distribution.
  bool predicts_distribution() const {
    return output == Output::quantiles || output == Output::gaussian;
  }
  int64_t outputs_per_number() const;
  // Which of a number's outputs is its point estimate: the mean, or the quantile nearest 0.5.
  int64_t central_output() const;
  int64_t outputs(const Field& target) const;
  int64_t output_width() const;
  // The numbers in a row's encoded targets, where a class takes one.
  int64_t target_width() const;
  bool has_only_classes() const;
  // The columns of a prediction.
  const std::vector<Field>& predicted() const { return results.empty() ? targets : results; }
  // The numbers in a row's prediction, where a class takes one.
  int64_t prediction_width() const;
  void check_has_probabilities() const;
  // Whether some rows may get no prediction, for want of earlier rows or for a dropped null.
  bool leaves_gaps() const { return roles.looks_back() || roles.nulls == "drop"; }

  Roles roles;
  std::vector<Field> features;
  std::vector<Field> targets;
  Output output = Output::value;
  double mean_weight = 1;
  int64_t training_rows = 0;      // the rows it was learnt from; 0 if unknown
  std::vector<double> quantiles;  // ascending, for Output::quantiles
  // The column whose categories are the groups of withingroup, if a feature has that method.
  std::optional<Field> groups;
  std::vector<Field> results;  // empty if the predictions have the targets' columns
};

using EncodingPointer = std::shared_ptr<const Encoding>;

}  // namespace kiln::data
