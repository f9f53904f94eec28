#include "train/fit/table_metrics.h"

#include "data/targets.h"

namespace kiln::train {

struct Score {
  enum Needs { numbers, classes, two_classes };

  const char* name;
  Needs needs;
  bool higher_is_better;
  double (*of)(Tally&);
  // For errors: when the metric is null even though the network's outputs are not.
  const char* null_if = nullptr;
};

namespace {

// The ROC AUC: the chance that a positive is ranked above a negative, where a tie counts as half.
double area_under_curve(Tally& tally) {
  const auto is_null = [](const Tally::Ranked& row) { return std::isnan(row.level); };
  if (std::ranges::any_of(tally.ranked, is_null)) return NAN;
  std::ranges::sort(tally.ranked, {}, &Tally::Ranked::level);
  double area = 0;
  std::array<double, 2> below{};
  for (auto row = tally.ranked.begin(); row != tally.ranked.end();) {
    std::array<double, 2> tied{};
    for (const double level = row->level; row != tally.ranked.end() && row->level == level; ++row) {
      tied[row->is_yes] += row->weight;
    }
    area += tied[1] * (below[0] + tied[0] / 2);
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  return area / (below[0] * below[1]);
}

constexpr Score score_table[] = {
    {"mae", Score::numbers, false, [](Tally& t) { return t.absolute / t.targets.count; }},
    {"rmse", Score::numbers, false,
     [](Tally& t) { return std::sqrt(t.squared / t.targets.count); }},
    {"r2", Score::numbers, true,
     [](Tally& t) { return t.targets.squares > 0 ? 1 - t.squared / t.targets.squares : NAN; },
     "a target does not vary"},
    {"accuracy", Score::classes, true, [](Tally& t) { return 100 * t.correct / t.targets.count; }},
    {"auc", Score::two_classes, true, area_under_curve, "a target has only one class"},
    {"logloss", Score::classes, false, [](Tally& t) { return t.log_loss / t.targets.count; }},
    {"ic", Score::numbers, true, [](Tally& t) { return mean_correlation(t.forecasts, false); },
     "the targets or the predictions do not vary"},
    {"rankic", Score::numbers, true, [](Tally& t) { return mean_correlation(t.forecasts, true); },
     "the targets or the predictions do not vary"},
};

void check_applies(const Score& score, const data::Encoding& encoding) {
  if (encoding.is_binary()) return;
  if (encoding.output == data::Output::free &&
      (encoding.output_width() != encoding.target_width() || encoding.has_only_classes())) {
    fail("the metric ", score.name, " needs an output for each number of the targets: with the ",
         "option outputs, write a metric in q");
  }
  const bool has_classes = encoding.output == data::Output::class_scores;
  if (has_classes == (score.needs == Score::numbers)) {
    fail("the metric ", score.name, " is for ", has_classes ? "regression" : "classification",
         ", and with this loss the target is ", has_classes ? "a class" : "a number");
  }
  for (const data::Field& target : encoding.targets) {
    if (score.needs != Score::two_classes || target.categories.size() == 2) continue;
    fail("the metric ", score.name, " needs two classes, and `", target.column, " has ",
         target.categories.size());
  }
}

// The log loss of one row. As in scikit-learn, no probability counts as less than a rounding error.
double log_loss_at(std::span<const double> probabilities, double target, bool has_classes) {
  const auto log_loss = [](double probability) {
    return -std::log(std::max(probability, std::numeric_limits<double>::epsilon()));
  };
  if (has_classes) return log_loss(probabilities[static_cast<size_t>(target)]);
  return target * log_loss(probabilities[0]) + (1 - target) * log_loss(1 - probabilities[0]);
}

}  // namespace

std::vector<std::string> MetricList::all_names() const {
  constexpr std::string_view taken[] = {"epoch",   "lr",      "rows",  "skipped",
                                        "dropped", "seconds", "short", "fold",
                                        "start",   "end",     "trial", "deviation"};
  std::vector<std::string> all = names;
  for (const CustomMetric& metric : own) {
    const std::string& name = all.emplace_back(metric.name);
    if (name.empty() || name.starts_with("val") || name.starts_with("train") ||
        is_built_in_figure(name) || std::ranges::count(taken, name) > 0) {
      fail("a metric cannot be named `", name, ": that could be taken for another column");
    }
  }
  for (const std::string& name : all) {
    if (std::ranges::count(all, name) > 1) fail("the metric `", name, " is listed twice");
  }
  return all;
}

std::vector<std::string> score_names() {
  const auto names = score_table | std::views::transform(&Score::name);
  return {names.begin(), names.end()};
}

static const Score* score_in_column(std::string_view column) {
  if (column.starts_with("val")) column.remove_prefix(3);
  const Score* found = std::ranges::find(score_table, column, &Score::name);
  return found == std::end(score_table) ? nullptr : found;
}

bool is_built_in_figure(std::string_view column) {
  return column == "loss" || column == "valloss" || score_in_column(column);
}

double minimising_sign(std::string_view column, std::optional<bool> maximize,
                       std::string_view purpose) {
  if (!maximize && !is_built_in_figure(column)) {
    fail(purpose, " `", column, ", set the option maximize: 1b if higher is better, or else 0b");
  }
  const Score* score = score_in_column(column);
  return maximize.value_or(score && score->higher_is_better) ? -1 : 1;
}

std::string why_null(std::string_view column) {
  if (!is_built_in_figure(column)) return "the metric's function gave a null";
  const Score* score = score_in_column(column);
  const char* cause = score ? score->null_if : "every class has weight 0 or is ignored";
  return text("in the ", column.starts_with("val") ? "validation" : "training", " rows ",
              cause ? text(cause, ", or ") : "", "the network gives a null");
}

Scores::Scores(const MetricList& metrics, const data::Encoding& encoding)
    : encoding_(encoding), own_(metrics.own) {
  for (const std::string& name : metrics.names) {
    const Score& score = *scores_.emplace_back(&find_named(score_table, "metric", name));
    check_applies(score, encoding);
    ranks_ |= score.needs == Score::two_classes;
    correlates_ |= name == "ic" || name == "rankic";
  }
  if (!scores_.empty()) tallies_.resize(encoding.target_width());
}

void Scores::add(const Tensor& outputs, const Tensors& targets) {
  if (scores_.empty() && own_.empty()) return;
  const bool has_classes = encoding_.output == data::Output::class_scores;
  const Tensor all_values = data::transformed_rows(data::activate_row, encoding_, outputs);
  const Tensor all_targets = data::transformed_rows(data::unscale_row, encoding_, targets[0]);
  const Tensor weights = targets[1].defined() ? targets[1].to(at::kDouble) : Tensor();
  // Probabilities round to 1 for logits that still differ, so rows are ranked by their outputs.
  const Tensor levels =
      ranks_ ? outputs.detach().to(at::kCPU, at::kDouble).contiguous() : all_values;
  const int64_t per_number = encoding_.outputs_per_number(), central = encoding_.central_output();
  for (int64_t row = 0; row < outputs.size(0); ++row) {
    const double* values = all_values.const_data_ptr<double>() + row * all_values.size(1);
    const double* output = levels.const_data_ptr<double>() + row * all_values.size(1);
    const std::span truths(all_targets.const_data_ptr<double>() + row * all_targets.size(1),
                           all_targets.size(1));
    if (!own_.empty()) {
      const size_t first = predictions_.size();
      predictions_.resize(first + encoding_.prediction_width());
      data::decide_row(encoding_, values, &predictions_[first]);
      targets_.insert(targets_.end(), truths.begin(), truths.end());
    }
    const double weight = weights.defined() ? weights.const_data_ptr<double>()[row] : 1;
    const int64_t period = targets[2].defined() ? targets[2].const_data_ptr<int64_t>()[row] : 0;
    for (size_t i = 0, first = 0; i < tallies_.size(); ++i) {
      const std::span own(values + first,
                          has_classes ? encoding_.targets[i].categories.size() : per_number);
      const double level =
          has_classes && ranks_ ? output[first + 1] - output[first] : output[first];
      first += own.size();
      const double target = truths[i], estimate = own[central];
      if (std::isnan(target)) continue;
      Tally& tally = tallies_[i];
      tally.targets.merge({.count = weight, .mean = target});
      tally.absolute += weight * std::abs(estimate - target);
      tally.squared += weight * std::pow(estimate - target, 2);
      const bool is_right = has_classes ? std::ranges::max_element(own) - own.begin() == target
                                        : (estimate > 0.5) == (target > 0.5);
      tally.correct += is_right ? weight : 0;
      if (has_classes || encoding_.is_binary()) {
        tally.log_loss += weight * log_loss_at(own, target, has_classes);
      }
      if (ranks_) tally.ranked.push_back({level, static_cast<float>(weight), target > 0.5});
      if (correlates_) tally.forecasts.push_back({estimate, target, weight, period});
    }
  }
}

void Scores::all_reduce(const data::Communicator& peers) {
  if (scores_.empty() && own_.empty()) return;
  data::Packer own;
  for (Tally& tally : tallies_) {
    own.put(tally.targets);
    own.put(std::array{tally.absolute, tally.squared, tally.correct, tally.log_loss});
    own.put_all(tally.ranked);
    own.put_all(tally.forecasts);
    tally = {};
  }
  own.put_all(std::exchange(predictions_, {}));
  own.put_all(std::exchange(targets_, {}));
  for (const std::string& bytes : peers.gather(own.bytes)) {
    data::Unpacker other(bytes);
    const auto append = [&]<class Items>(Items& items) {
      std::ranges::copy(other.get_all<Items>(), std::back_inserter(items));
    };
    for (Tally& tally : tallies_) {
      tally.targets.merge(other.get<data::Moments>());
      for (double* sum : {&tally.absolute, &tally.squared, &tally.correct, &tally.log_loss}) {
        *sum += other.get<double>();
      }
      append(tally.ranked);
      append(tally.forecasts);
    }
    append(predictions_);
    append(targets_);
  }
}

std::vector<double> Scores::finish() {
  std::vector<double> figures;
  figures.reserve(scores_.size());
  for (const Score* score : scores_) {
    double total = 0;
    for (Tally& tally : tallies_) total += score->of(tally);
    figures.push_back(total / static_cast<double>(tallies_.size()));
  }
  for (const CustomMetric& metric : own_) {
    figures.push_back(targets_.empty() ? NAN : metric.function(encoding_, predictions_, targets_));
  }
  return figures;
}

}  // namespace kiln::train
