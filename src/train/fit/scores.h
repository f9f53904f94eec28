// The metrics of `fit`. They are in the targets' own units, and weigh rows as the loss does.
#pragma once

#include "data/statistics.h"
#include "encoding/encoding.h"
#include "tensor/aten.h"
#include "train/fit/correlation.h"

namespace kiln::train {

// A caller's metric. It is given all the rows of a pass, as data::decide_row gives the predictions
// and data::unscale_row the targets.
struct OwnMetric {
  std::string name;
  std::function<double(const data::Encoding&, std::span<const double> predictions,
                       std::span<const double> targets)>
      function;
};

struct MetricList {
  // The names of both sorts. Fails if one comes twice, or could be taken for another column.
  std::vector<std::string> all_names() const;

  std::vector<std::string> names;
  std::vector<OwnMetric> own;
};

std::vector<std::string> score_names();
// Whether a column of the history is a loss or one of those scores, and not a caller's metric.
bool is_built_in_figure(std::string_view column);
// For a score's name, with or without "val" before it. False for a loss.
bool higher_is_better(std::string_view column);
// What can make such a figure, or a loss, null.
std::string why_null(std::string_view column);

// What is gathered for one column of the encoded targets.
struct Tally {
  struct Ranked {
    double level;  // rises with the probability of a yes
    float weight;
    bool is_yes;
  };

  data::Moments targets;  // whose count is the weight of the rows
  double absolute = 0, squared = 0, correct = 0, surprise = 0;
  std::vector<Ranked> ranked;
  std::vector<Forecast> forecasts;
};

struct Score;

class Scores {
 public:
  // Fails if one of them does not apply to such targets.
  Scores(const MetricList& metrics, const data::Encoding& encoding);

  // The targets are as data::Examples::batch gives them.
  void add(const Tensor& outputs, const Tensors& targets);
  // Makes every rank's scores those of all the ranks' rows.
  void pool(const data::Communicator& peers);
  // In the order of the names. With several targets, each is the mean over them.
  std::vector<double> finish();

 private:
  const data::Encoding& encoding_;
  std::vector<const Score*> scores_;
  std::vector<OwnMetric> own_;
  bool ranks_ = false, correlates_ = false;
  std::vector<Tally> tallies_;
  std::vector<double> predictions_, targets_;  // for a caller's metrics
};

}  // namespace kiln::train
