// The metrics of `fit`. They are in the targets' own units, and weigh rows as the loss does.
#pragma once

#include "data/statistics.h"
#include "encoding/encoding.h"
#include "tensor/aten.h"
#include "train/fit/correlation.h"

namespace kiln::train {

// A custom metric. Its function is given all the rows of a pass: the predictions from
// data::decide_row, and the targets from data::unscale_row.
struct CustomMetric {
  std::string name;
  std::function<double(const data::Encoding&, std::span<const double> predictions,
                       std::span<const double> targets)>
      function;
};

struct MetricList {
  // The built-in and the custom names. Fails if one is repeated, or could be mistaken for another
  // column of the history.
  std::vector<std::string> all_names() const;

  std::vector<std::string> names;
  std::vector<CustomMetric> own;
};

std::vector<std::string> score_names();
// Whether a column of the history is a loss or a built-in metric, and not a custom metric.
bool is_built_in_figure(std::string_view column);
// The factor, 1 or -1, that makes a lower figure the better one. A custom metric needs `maximize`;
// without it the error starts with `purpose`, such as "to monitor".
double minimising_sign(std::string_view column, std::optional<bool> maximize,
                       std::string_view purpose);
// For an error message: the possible reasons why this metric or loss is null.
std::string why_null(std::string_view column);

// The accumulators for one column of the encoded targets.
struct Tally {
  struct Ranked {
    double level;  // rises with the probability of the positive class
    float weight;
    bool is_yes;
  };

  data::Moments targets;  // its count is the total weight of the rows
  double absolute = 0, squared = 0, correct = 0, log_loss = 0;
  std::vector<Ranked> ranked;
  std::vector<Forecast> forecasts;
};

struct Score;

class Scores {
 public:
  // Fails if a metric does not apply to the encoding's targets.
  Scores(const MetricList& metrics, const data::Encoding& encoding);

  // The targets are as data::Examples::batch gives them.
  void add(const Tensor& outputs, const Tensors& targets);
  // Combines the ranks' accumulators, so that each rank's metrics cover the rows of all ranks.
  void all_reduce(const data::Communicator& peers);
  // The metrics, in the order of their names. With several targets, each is the mean over targets.
  std::vector<double> finish();

 private:
  const data::Encoding& encoding_;
  std::vector<const Score*> scores_;
  std::vector<CustomMetric> own_;
  bool ranks_ = false, correlates_ = false;
  std::vector<Tally> tallies_;
  std::vector<double> predictions_, targets_;  // kept for custom metrics
};

}  // namespace kiln::train
