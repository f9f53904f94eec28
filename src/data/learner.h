// Learns an encoding from the training rows of one table after another.
#pragma once

#include <unordered_map>

#include "data/constants.h"
#include "data/group_scales.h"

namespace kiln::data {

class Learner {
 public:
  // `planned` is as Encoding::planned gives it: fields with no statistics yet.
  explicit Learner(Encoding planned);

  void add(const Table& table, const Groups& groups, const Split& split);
  // Merges the statistics of all ranks, so that each ends with the same. With `saw_same_rows`,
  // every rank has read the same rows, and the statistics are only checked to agree.
  void pool(const Communicator& peers, bool saw_same_rows);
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
