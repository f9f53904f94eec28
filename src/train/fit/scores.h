// The metrics of `fit`. They are in the targets' own units, and weigh rows as the loss does.
#pragma once

#include "data/encoding.h"
#include "data/learner.h"
#include "tensor/aten.h"

namespace kiln::train {

std::vector<std::string> score_names();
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
  double absolute = 0, squared = 0, correct = 0;
  std::vector<Ranked> ranked;
};

struct Score;

class Scores {
 public:
  // Fails if one of them does not apply to such targets.
  Scores(const std::vector<std::string>& names, const data::Encoding& encoding);

  // `weights` may be undefined.
  void add(const Tensor& outputs, const Tensor& targets, const Tensor& weights);
  // Makes every rank's scores those of all the ranks' rows.
  void pool(const data::Peers& peers);
  // In the order of the names. With several targets, each is the mean over them.
  std::vector<double> finish();

 private:
  const data::Encoding& encoding_;
  std::vector<const Score*> scores_;
  bool ranks_ = false;
  std::vector<Tally> tallies_;
};

}  // namespace kiln::train
