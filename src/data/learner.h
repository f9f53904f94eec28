// Learns an encoding from the training rows of one table after another.
#pragma once

#include <span>
#include <unordered_set>

#include "data/constants.h"
#include "data/encoding.h"
#include "data/peers.h"
#include "data/split.h"

namespace kiln::data {

// A running mean and variance that lose no digits to a large mean.
struct Moments {
  double count = 0, mean = 0, squares = 0;

  void add(std::span<const double> numbers);
  void merge(const Moments& other);
};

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
    std::unordered_set<std::string> categories;
  };

  std::string packed() const;
  void merge(Unpacker& other, bool only_compare);
  bool add_clean_features(const Table& table, const Split& split);
  void add_features(const Table& table, const Groups& groups, const Split& split);
  void finish_classes(Field& target) const;

  Encoding encoding_;
  ConstantFinder constants_;
  int64_t training_rows_ = 0;
  Field weight_;
  std::vector<Tally> tallies_;  // features, targets, and perhaps the weight
};

}  // namespace kiln::data
