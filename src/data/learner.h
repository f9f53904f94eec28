// Learns an encoding from the training rows of one table after another.
#pragma once

#include <unordered_map>

#include "data/constants.h"
#include "data/group_scales.h"

namespace kiln::data {

class Learner {
 public:
  // `planned` has its fields, and nothing in them.
  explicit Learner(Encoding planned);

  void add(const Table& table, const Groups& groups, const Split& split);
  // Makes every rank's learner the same. Either each has seen rows of its own, or all the same
  // ones.
  void pool(const Peers& peers, bool saw_same_rows);
  Encoding finish() &&;

 private:
  struct Tally {
    Field* field;
    int64_t most_categories;
    bool has_origin = false;
    std::vector<Moments> moments;
    std::vector<Sample> samples;                          // if the field is ranked
    std::unordered_map<std::string, int64_t> categories;  // with their counts of rows
  };

  std::string packed() const;
  void merge(Unpacker& other, bool only_compare);
  bool add_clean_features(const Table& table, const Split& split);
  void add_features(const Table& table, const Groups& groups, const Split& split);
  void finish_classes(Field& target) const;

  Encoding encoding_;
  ConstantFinder constants_;
  GroupScaleLearner group_scales_;
  int64_t training_rows_ = 0;
  Field weight_;
  std::vector<Tally> tallies_;  // features, targets, and perhaps the weight
};

}  // namespace kiln::data
