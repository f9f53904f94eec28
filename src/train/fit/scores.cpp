#include "train/fit/scores.h"

#include "data/targets.h"

namespace kiln::train {

struct Score {
  enum Needs { numbers, classes, two_classes };

  const char* name;
  Needs needs;
  bool higher_is_better;
  double (*of)(Tally&);
  // When it is null though the network gives numbers.
  const char* null_if = nullptr;
};

namespace {

// The chance that a yes is ranked above a no, where a tie counts as half.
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
};

void check_applies(const Score& score, const data::Encoding& encoding) {
  if (encoding.is_binary()) return;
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

}  // namespace

std::vector<std::string> score_names() {
  const auto names = score_table | std::views::transform(&Score::name);
  return {names.begin(), names.end()};
}

static const Score* score_in_column(std::string_view column) {
  if (column.starts_with("val")) column.remove_prefix(3);
  const Score* found = std::ranges::find(score_table, column, &Score::name);
  return found == std::end(score_table) ? nullptr : found;
}

bool higher_is_better(std::string_view column) {
  const Score* score = score_in_column(column);
  return score && score->higher_is_better;
}

std::string why_null(std::string_view column) {
  const Score* score = score_in_column(column);
  const char* cause = score ? score->null_if : "every class has weight 0 or is ignored";
  return text("in the ", column.starts_with("val") ? "validation" : "training", " rows ",
              cause ? text(cause, ", or ") : "", "the network gives a null");
}

Scores::Scores(const std::vector<std::string>& names, const data::Encoding& encoding)
    : encoding_(encoding) {
  for (const std::string& name : names) {
    const Score& score = *scores_.emplace_back(&find_named(score_table, "metric", name));
    check_applies(score, encoding);
    ranks_ |= score.needs == Score::two_classes;
  }
  tallies_.resize(encoding.prediction_width());
}

void Scores::add(const Tensor& outputs, const Tensor& targets, const Tensor& weights) {
  if (scores_.empty()) return;
  const bool has_classes = encoding_.output == data::Output::class_scores;
  const Tensor all_values = data::rows_after(data::activate_row, encoding_, outputs);
  const Tensor all_targets = data::rows_after(data::unscale_row, encoding_, targets);
  const Tensor all_weights = weights.defined() ? weights.to(at::kDouble) : weights;
  // Probabilities round to 1 for logits that still differ, so rows are ranked by their outputs.
  const Tensor levels =
      ranks_ ? outputs.detach().to(at::kCPU, at::kDouble).contiguous() : all_values;
  const double* value = all_values.const_data_ptr<double>();
  const double* target = all_targets.const_data_ptr<double>();
  for (int64_t row = 0; row < outputs.size(0); ++row) {
    const double weight = weights.defined() ? all_weights.const_data_ptr<double>()[row] : 1;
    for (size_t i = 0; i < tallies_.size(); ++i, ++target) {
      const std::span own(value, has_classes ? encoding_.targets[i].categories.size() : 1);
      const double* output =
          levels.const_data_ptr<double>() + (value - all_values.const_data_ptr<double>());
      value += own.size();
      Tally& tally = tallies_[i];
      tally.targets.merge({.count = weight, .mean = *target});
      tally.absolute += weight * std::abs(own[0] - *target);
      tally.squared += weight * std::pow(own[0] - *target, 2);
      const bool is_right = has_classes ? std::ranges::max_element(own) - own.begin() == *target
                                        : (own[0] > 0.5) == (*target > 0.5);
      tally.correct += is_right ? weight : 0;
      if (!ranks_) continue;
      const double level = has_classes ? output[1] - output[0] : output[0];
      tally.ranked.push_back({level, static_cast<float>(weight), *target > 0.5});
    }
  }
}

void Scores::pool(const data::Peers& peers) {
  if (scores_.empty()) return;
  data::Packer own;
  for (Tally& tally : tallies_) {
    own.put(tally.targets);
    own.put(std::array{tally.absolute, tally.squared, tally.correct});
    own.put_all(tally.ranked);
    tally = {};
  }
  for (const std::string& bytes : peers.gather(own.bytes)) {
    data::Unpacker other(bytes);
    for (Tally& tally : tallies_) {
      tally.targets.merge(other.get<data::Moments>());
      for (double* sum : {&tally.absolute, &tally.squared, &tally.correct}) {
        *sum += other.get<double>();
      }
      const auto ranked = other.get_all<std::vector<Tally::Ranked>>();
      tally.ranked.insert(tally.ranked.end(), ranked.begin(), ranked.end());
    }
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
  return figures;
}

}  // namespace kiln::train
